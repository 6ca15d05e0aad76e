#include "spank/job_desc/field_values.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

using State = FieldValue::State;

// A field holds larger numbers than its option takes, and a client of the API can send them. They
// count as the largest that the option takes.
constexpr Count largest_option_count = std::numeric_limits<std::int32_t>::max();

// As --time would give it: 0 and a number that overflows in seconds both mean no limit.
FieldValue time_value(Count minutes) {
  const bool limited = minutes > 0 && minutes <= largest_option_count / 60;
  return {State::given, limited ? std::to_string(minutes) : "UNLIMITED"};
}

FieldValue text_value(std::string text) {
  if (text.empty()) return {State::empty};
  return {State::given, std::move(text)};
}

FieldValue flag_value(bool given) { return {given ? State::given : State::empty}; }

bool is_gpus(std::string_view resource) { return Cursor{resource}.take_field(":=") == "gpu"; }

// The elements of a TRES list that ask for a generic resource, without their prefix.
std::vector<std::string> generic_resources(std::string_view list, Release release) {
  std::vector<std::string> resources;
  for (const std::string_view element : split(list, ',')) {
    const auto resource = after_tres_kind(element, "gres", release);
    if (!resource || resource->empty()) continue;
    if (ends_gres_list(*resource, release)) break;
    resources.emplace_back(*resource);
  }
  return resources;
}

// The GPUs that Slurm takes from a TRES list.
std::vector<Resource> gpus_taken(std::string_view list, Release release) {
  std::vector<Resource> gpus;
  for (const std::string& each : generic_resources(list, release)) {
    if (is_gpus(each)) gpus.push_back(gres_element(each, release));
  }
  gpus = without_repeats(std::move(gpus));
  for (Resource& each : gpus) each.count = std::min(each.count, largest_option_count);
  return gpus;
}

// As --gpus is written: "a100:2" from "gres/gpu:a100:2".
std::string gpus_option(std::string_view list, Release release) {
  std::vector<std::string> elements;
  for (const std::string& each : generic_resources(list, release)) {
    if (each == "gpu") elements.emplace_back("1");
    if (each != "gpu" && is_gpus(each))
      elements.push_back(each.substr(each.find_first_of(":=") + 1));
  }
  return join(elements, ",");
}

// From 23.11, --gpus-per-task cannot spell all that its field can.
bool fits_gpus_per_task(const Resource& gpus, Release release) {
  return !by_release::tres_per_task_repeats_options(release) ||
         gpus.type.value_or("").find_first_of(":=") == std::string::npos;
}

std::string gpus_per_task_option(std::string_view list, Release release) {
  if (!by_release::tres_per_task_repeats_options(release)) return gpus_option(list, release);
  std::vector<std::string> elements;
  for (const Resource& each : gpus_taken(list, release)) {
    if (fits_gpus_per_task(each, release)) elements.push_back(gpus_text(each));
  }
  std::ranges::reverse(elements);  // As the command does.
  return join(elements, ",");
}

// The API can give each type of GPU a number of its own, and the largest then stands for all.
std::string per_gpu_option(std::string_view list, Release release) {
  const auto gpus = gpus_taken(list, release);
  if (gpus.empty()) return gpus_option(list, release).empty() ? "" : "0";
  return std::to_string(std::ranges::max(gpus, {}, &Resource::count).count);
}

// The elements that no option for GPUs or CPUs stands for.
std::string other_tres(std::string_view list, bool is_per_task, Release release) {
  std::vector<std::string> kept;
  for (const std::string& each : generic_resources(list, release)) {
    if (!is_gpus(each)) kept.push_back(std::string(gres_element_prefix(release)) + each);
  }
  if (!is_per_task) return join(kept, ",");
  for (const Resource& each : gpus_taken(list, release)) {
    if (!fits_gpus_per_task(each, release))
      kept.push_back(fmt::format("gres/gpu:{}={}", each.type.value_or(""), each.count));
  }
  for (const std::string_view element : split(list, ',')) {
    if (const auto license = after_tres_kind(element, "license", release))
      kept.push_back(fmt::format("license{}{}", gres_element_prefix(release).back(), *license));
  }
  return join(kept, ",");
}

FieldValue tres_value(std::string_view list, Field field, Encoding encoding, Release release) {
  const bool is_per_task = std::string_view(field.name) == "tres_per_task";
  if (encoding == Encoding::gres) return text_value(join(generic_resources(list, release), ","));
  if (encoding == Encoding::per_gpu) return text_value(per_gpu_option(list, release));
  if (encoding == Encoding::other_tres) return text_value(other_tres(list, is_per_task, release));
  return text_value(is_per_task ? gpus_per_task_option(list, release) : gpus_option(list, release));
}

FieldValue sharing_value(Count shared) {
  // By JOB_SHARED_NONE, _OK, _USER, _MCS and _TOPO.
  constexpr std::array<std::string_view, 5> scopes{"", "", "user", "mcs", "topo"};
  if (shared == JOB_SHARED_NONE) return flag_value(true);
  if (std::cmp_greater_equal(shared, scopes.size())) return {};
  return text_value(std::string(scopes.at(static_cast<std::size_t>(shared))));
}

// Only the API can send an upper bound alone, and Slurm then starts from one node.
FieldValue node_range_value(const SlurmRecord& record) {
  const auto given = job_count_in(record, other_fields().min_nodes);
  const Count most = job_count_in(record, other_fields().max_nodes).value_or(0);
  if (!given && most == 0) return {};
  const Count least = given.value_or(1);
  return text_value(most > least ? fmt::format("{}-{}", least, most) : std::to_string(least));
}

constexpr auto mail_events = std::to_array<std::pair<std::string_view, std::uint64_t>>({
    {"BEGIN", MAIL_JOB_BEGIN},
    {"END", MAIL_JOB_END},
    {"FAIL", MAIL_JOB_FAIL},
    {"REQUEUE", MAIL_JOB_REQUEUE},
    {"INVALID_DEPEND", MAIL_INVALID_DEPEND},
    {"STAGE_OUT", MAIL_JOB_STAGE_OUT},
    {"TIME_LIMIT", MAIL_JOB_TIME100},
    {"TIME_LIMIT_90", MAIL_JOB_TIME90},
    {"TIME_LIMIT_80", MAIL_JOB_TIME80},
    {"TIME_LIMIT_50", MAIL_JOB_TIME50},
    {"ARRAY_TASKS", MAIL_ARRAY_TASKS},
});

FieldValue mail_value(Count bits) {
  std::vector<std::string> names;
  for (const auto& [name, bit] : mail_events) {
    if ((static_cast<std::uint64_t>(bits) & bit) != 0) names.emplace_back(name);
  }
  return text_value(join(names, ","));
}

FieldValue number_value(Count number, Encoding encoding) {
  switch (encoding) {
    case Encoding::date:
      return number == 0 ? FieldValue{} : flag_value(true);
    case Encoding::mail_events:
      return number == 0 || number == NO_VAL16 ? FieldValue{} : mail_value(number);
    case Encoding::zero:
    case Encoding::one:
      if (number == NO_VAL16) return {};
      return flag_value((number == 0) == (encoding == Encoding::zero) && number <= 1);
    case Encoding::minutes:
      return time_value(number);
    case Encoding::nice:
      return text_value(std::to_string(number - NICE_OFFSET));
    case Encoding::sharing:
      return sharing_value(number);
    default:
      return text_value(std::to_string(number));
  }
}

std::optional<Count> number_below(const SlurmRecord& record, Field field, double limit) {
  const auto number = record.number(field);
  if (!number || *number < 0 || *number >= limit) return std::nullopt;
  return static_cast<Count>(*number);
}

}  // namespace

std::optional<Count> count_in(const SlurmRecord& record, Field field) {
  return number_below(record, field, NO_VAL);
}

std::optional<Count> job_count_in(const SlurmRecord& job, Field field) {
  const auto count = number_below(job, field, INFINITE + 1.0);
  if (!count || *count == NO_VAL) return std::nullopt;
  return std::min(*count, largest_option_count);
}

FieldValue read_field(const SlurmRecord& record, Field field, Encoding encoding, Release release) {
  std::optional<Count> number;
  switch (encoding) {
    case Encoding::text:
    case Encoding::path: {
      auto text = record.text(field);
      return text ? text_value(*std::move(text)) : FieldValue{};
    }
    case Encoding::gres:
    case Encoding::gpus:
    case Encoding::per_gpu:
    case Encoding::other_tres: {
      const auto list = record.text(field);
      return list ? tres_value(*list, field, encoding, release) : FieldValue{};
    }
    case Encoding::node_range:
      return node_range_value(record);
    case Encoding::minutes:
    case Encoding::count:
      number = job_count_in(record, field);
      break;
    case Encoding::mebibytes:
      number = number_below(record, field, static_cast<double>(MEM_PER_CPU));
      break;
    case Encoding::short_count:
      number = number_below(record, field, NO_VAL16);
      break;
    default:
      number = count_in(record, field);
  }
  return number ? number_value(*number, encoding) : FieldValue{};
}

std::uint64_t mail_bits(std::string_view events) {
  std::uint64_t bits = 0;
  for (const std::string_view event : split(events, ',')) {
    if (equal_ignoring_case(event, "NONE")) return 0;
    if (equal_ignoring_case(event, "ALL"))
      bits |= mail_bits("BEGIN,END,FAIL,REQUEUE,INVALID_DEPEND,STAGE_OUT");
    for (const auto& [name, bit] : mail_events) {
      if (equal_ignoring_case(event, name)) bits |= bit;
    }
  }
  return bits;
}

GivenOption decoded_option(std::string_view name, std::optional<std::string> text) {
  return {std::string(name), std::move(text), {.kind = Origin::Kind::job_description}};
}

bool has_job_flag(const SlurmRecord& job, double flag) {
  return std::fmod(job.number(other_fields().bitflags).value_or(0), 2 * flag) >= flag;
}

}  // namespace spolicy
