#include "spank/job_desc/field_values.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

using State = FieldValue::State;

// A field holds larger numbers than its option takes, and a client of the API can send them. They
// count as the largest that the option takes.
constexpr Count largest_option_count = std::numeric_limits<std::int32_t>::max();

// As --time would give it: 0 and a number that overflows in seconds both mean no limit.
FieldValue time_value(Minutes time) {
  const bool limited = !time.unlimited && time.count > 0 && time.count <= largest_option_count / 60;
  return {State::given, limited ? std::to_string(time.count) : "UNLIMITED"};
}

FieldValue text_value(std::string text) {
  if (text.empty()) return {State::empty};
  return {State::given, std::move(text)};
}

FieldValue flag_value(bool given) { return {given ? State::given : State::empty}; }

// "gpu:2" from "gres/gpu:2", an element of a TRES list. Slurm silently ignores an element without
// that prefix, and the job gets nothing for it.
std::optional<std::string_view> generic_resource(std::string_view element, Release release) {
  const std::string_view mark = release < Release{23, 11} ? "gres:" : "gres";
  const std::size_t place = element.find(mark);
  if (place == std::string_view::npos) return std::nullopt;
  element.remove_prefix(place + mark.size());
  if (element.starts_with('/') || element.starts_with(':')) element.remove_prefix(1);
  return element;
}

// "a100:2" from "gpu:a100:2", as --gpus is written.
std::optional<std::string_view> gpu_request(std::string_view resource) {
  constexpr std::string_view gpu = "gpu";
  if (resource == gpu) return "1";
  if (!resource.starts_with("gpu:") && !resource.starts_with("gpu=")) return std::nullopt;
  return resource.substr(gpu.size() + 1);
}

// What one element of a TRES list adds to the option that has this encoding.
std::optional<std::string_view> tres_element(std::string_view element, Encoding encoding,
                                             Release release) {
  const auto resource = generic_resource(element, release);
  if (encoding == Encoding::gres) return resource;
  const auto gpus = resource ? gpu_request(*resource) : std::nullopt;
  if (encoding != Encoding::other_per_task) return gpus;
  if (gpus || cpus_in_tres(element, release)) return std::nullopt;
  return element;
}

FieldValue tres_value(std::string_view list, Encoding encoding, Release release) {
  std::vector<std::string> kept;
  for (const std::string_view element : split(list, ',')) {
    if (const auto part = tres_element(element, encoding, release)) kept.emplace_back(*part);
  }
  if (encoding != Encoding::per_gpu || kept.empty()) return text_value(join(kept, ","));
  const auto last = parse_gpus(kept.back());
  if (last.empty()) return text_value("");
  return text_value(std::to_string(std::min(last.front().count, largest_option_count)));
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

std::optional<Minutes> minutes_in(const SlurmRecord& record, Field field) {
  const auto minutes = number_below(record, field, INFINITE + 1.0);
  if (!minutes || *minutes == NO_VAL) return std::nullopt;
  return *minutes == INFINITE ? Minutes::everything() : Minutes::of(*minutes);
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
    case Encoding::other_per_task: {
      const auto list = record.text(field);
      return list ? tres_value(*list, encoding, release) : FieldValue{};
    }
    case Encoding::minutes: {
      const auto minutes = minutes_in(record, field);
      return minutes ? time_value(*minutes) : FieldValue{};
    }
    case Encoding::node_range:
      return node_range_value(record);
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
