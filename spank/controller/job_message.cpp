#include "spank/controller/job_message.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <span>

#include "spank/host/slurm/private_symbols.hpp"
#include "spank/job_desc/field_table.hpp"

namespace spolicy {
namespace {

// `change` gets null for a variable that is gone.
void for_each_difference(const Variables& before, const Variables& after, const auto& change) {
  for (const auto& [name, value] : before) {
    if (!after.contains(name)) change(name, nullptr);
  }
  for (const auto& [name, value] : after) {
    const auto earlier = before.find(name);
    if (earlier == before.end() || earlier->second != value) change(name, value.c_str());
  }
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

void change_variable(JobMessage& message, const std::string& name,
                     const std::optional<std::string>& value) {
  if (message.environment == nullptr) return;
  replace_slurm_variable(message.environment, message.env_size, name,
                         value ? value->c_str() : nullptr);
}

void write_differences(JobMessage& message, const SentJob& before, const SentJob& after) {
  const bool keeps_binding = has_own_binding(message, before);
  for (const SentJob* side : {&before, &after}) {
    for (const auto& [name, sent] : side->fields) {
      const SentValue value = after.value_of(sent.field);
      if (value == before.value_of(sent.field) ||
          (keeps_binding && name == other_fields().tres_bind.name))
        continue;
      sent.field.to_message(message, value, replace_slurm_text);
    }
  }
  const std::uint64_t changed_flags = before.flags ^ after.flags;
  message.bitflags = (message.bitflags & ~changed_flags) | (after.flags & changed_flags);

  for_each_difference(
      before.job_control, after.job_control, [&](const std::string& name, const char* value) {
        replace_slurm_variable(message.spank_job_env, message.spank_job_env_size, name, value);
      });
  const bool is_component = message.het_job_offset != NO_VAL && message.crontab_entry == nullptr;
  for_each_difference(
      before.exported, after.exported, [&](const std::string& name, const char* value) {
        if (message.environment == nullptr || (keeps_binding && name == "SLURM_TRES_BIND")) return;
        const bool has_suffix = is_component && name.find("SITE_") == std::string::npos;
        replace_slurm_variable(
            message.environment, message.env_size,
            has_suffix ? fmt::format("{}_HET_GROUP_{}", name, message.het_job_offset) : name,
            value);
      });
}

}  // namespace spolicy
