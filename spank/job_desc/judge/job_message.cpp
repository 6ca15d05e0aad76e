#include "spank/job_desc/judge/job_message.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "parser/values/cursor.hpp"
#include "spank/job_desc/field_table.hpp"

namespace spolicy {
namespace {

VariableChanges differences_between(const Variables& before, const Variables& after) {
  VariableChanges changes;
  for (const auto& [name, value] : before) {
    if (!after.contains(name)) changes[name] = std::nullopt;
  }
  for (const auto& [name, value] : after) {
    const auto earlier = before.find(name);
    if (earlier == before.end() || earlier->second != value) changes[name] = value;
  }
  return changes;
}

// It reads no further than the limit.
bool is_longer(std::span<char* const> texts, std::size_t most_bytes) {
  std::size_t bytes = 0;
  return std::ranges::any_of(texts, [&](const char* text) {
    if (text != nullptr) bytes += strnlen(text, most_bytes + 1);
    return bytes > most_bytes;
  });
}

// The command binds GPUs to tasks only where the user has not said how.
bool has_own_binding(const JobMessage& message, const SentJob& before) {
  return message.tres_bind != nullptr &&
         before.value_of(other_fields().tres_bind) != SentValue(message.tres_bind);
}

}  // namespace

std::optional<Environment> environment_of(const JobMessage& message) {
  if (message.environment == nullptr) return std::nullopt;
  Environment environment;
  for (const char* entry : std::span(message.environment, message.env_size)) {
    if (entry != nullptr) environment.entries.emplace_back(entry);
  }
  return environment;
}

Environment slurm_variables_of(const JobMessage& message) {
  constexpr std::string_view start = "SLURM_";
  Environment environment;
  for (const char* entry : std::span(message.environment, message.env_size)) {
    if (entry != nullptr && std::strncmp(entry, start.data(), start.size()) == 0) {
      environment.entries.emplace_back(entry);
    }
  }
  return environment;
}

// Slurm has limits of its own on most of these, but applies them only after job_submit. Linux
// starts no program with an environment of this size.
std::optional<std::string> why_too_large(const JobMessage& message) {
  constexpr std::size_t mebibyte = 1 << 20;
  constexpr std::size_t most_variables = 100'000;
  constexpr std::size_t most_prolog_variables = 1'000;
  if (message.env_size > most_variables ||
      is_longer(std::span(message.environment, message.env_size), 8 * mebibyte)) {
    return "its environment is above the limit of 8 MiB or 100,000 variables";
  }
  if (message.spank_job_env_size > most_prolog_variables ||
      is_longer(std::span(message.spank_job_env, message.spank_job_env_size), mebibyte)) {
    return "its SPANK options are above the limit of 1 MiB or 1,000 variables";
  }
  const auto why_too_long = [&message](std::string_view option,
                                       Field field) -> std::optional<std::string> {
    const MessageValue value =
        field.from_message != nullptr ? field.from_message(message) : MessageValue();
    const auto* text = std::get_if<std::string_view>(&value);
    if (text == nullptr) return std::nullopt;
    const std::size_t most_kibibytes =
        is_keyword(option, {"nodelist", "exclude", "dependency"}) ? 256 : 16;
    if (text->size() <= most_kibibytes * 1024) return std::nullopt;
    return fmt::format("--{} is longer than the limit of {} KiB", option, most_kibibytes);
  };
  for (const OptionField& row : all_option_fields()) {
    if (auto reason = why_too_long(row.option, row.field)) return reason;
  }
  if (auto reason = why_too_long("chdir", other_fields().work_dir)) return reason;
  return why_too_long("input", other_fields().std_in);
}

void replace_variables(char**& variables, std::uint32_t& count, const VariableChanges& changes,
                       const MessageTools& tools) {
  if (changes.empty()) return;
  for (char*& entry : std::span(variables, count)) {
    if (entry != nullptr && changes.contains(std::string_view(entry, std::strcspn(entry, "=")))) {
      tools.replace_text(entry, nullptr);
    }
  }
  count =
      static_cast<std::uint32_t>(std::remove(variables, variables + count, nullptr) - variables);
  const std::size_t size = count + changes.size() + 1;
  tools.resize_list(variables, size);
  std::fill(variables + count, variables + size, nullptr);
  for (const auto& [name, value] : changes) {
    if (value) tools.replace_text(variables[count++], (name + "=" + *value).c_str());
  }
}

void change_variables(JobMessage& message, const VariableChanges& changes,
                      const MessageTools& tools) {
  if (message.environment == nullptr) return;
  replace_variables(message.environment, message.env_size, changes, tools);
}

void write_differences(JobMessage& message, const SentJob& before, const SentJob& after,
                       const MessageTools& tools) {
  const bool keeps_binding = has_own_binding(message, before);
  for (const SentJob* side : {&before, &after}) {
    for (const auto& [name, sent] : side->fields) {
      const SentValue value = after.value_of(sent.field);
      if (value == before.value_of(sent.field) ||
          (keeps_binding && name == other_fields().tres_bind.name))
        continue;
      sent.field.to_message(message, value, tools.replace_text);
    }
  }
  const std::uint64_t changed_flags = before.flags ^ after.flags;
  message.bitflags = (message.bitflags & ~changed_flags) | (after.flags & changed_flags);

  replace_variables(message.spank_job_env, message.spank_job_env_size,
                    differences_between(before.job_control, after.job_control), tools);
  const bool is_component = message.het_job_offset != NO_VAL && message.crontab_entry == nullptr;
  VariableChanges exported;
  for (auto& [name, value] : differences_between(before.exported, after.exported)) {
    if (keeps_binding && name == "SLURM_TRES_BIND") continue;
    const bool has_suffix = is_component && name.find("SITE_") == std::string::npos;
    exported[has_suffix ? fmt::format("{}_HET_GROUP_{}", name, message.het_job_offset) : name] =
        std::move(value);
  }
  change_variables(message, exported, tools);
}

}  // namespace spolicy
