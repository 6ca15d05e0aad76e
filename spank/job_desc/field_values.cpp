#include "spank/job_desc/field_values.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <array>
#include <utility>

#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

using State = FieldValue::State;

FieldValue text_value(std::string text) {
  if (text.empty()) return {State::empty};
  return {State::given, std::move(text)};
}

FieldValue flag_value(bool given) { return {given ? State::given : State::empty}; }

// What Slurm takes from one element of a TRES list: "gpu:2" from "gres/gpu:2". It passes in
// silence over an element without that mark, and the job gets nothing for it.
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
FieldValue node_range_value(const LuaTable& table) {
  const auto given = job_count_in(table, "min_nodes");
  const Count most = job_count_in(table, "max_nodes").value_or(0);
  if (!given && most == 0) return {};
  const Count least = given.value_or(1);
  return text_value(most > least ? fmt::format("{}-{}", least, most) : std::to_string(least));
}

FieldValue number_value(Count number, Encoding encoding) {
  switch (encoding) {
    case Encoding::nonzero:
      return number == 0 || number == NO_VAL16 ? FieldValue{} : flag_value(true);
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

std::optional<Count> number_below(const LuaTable& table, const char* field, double limit) {
  const auto number = table.number(field);
  if (!number || *number < 0 || *number >= limit) return std::nullopt;
  return static_cast<Count>(*number);
}

}  // namespace

std::optional<Count> count_in(const LuaTable& table, const char* field) {
  return number_below(table, field, NO_VAL);
}

std::optional<Count> job_count_in(const LuaTable& job, const char* field) {
  const auto count = number_below(job, field, INFINITE + 1.0);
  if (!count || *count == NO_VAL) return std::nullopt;
  return std::min(*count, largest_option_count);
}

std::optional<Count> short_count_in(const LuaTable& table, const char* field) {
  return number_below(table, field, NO_VAL16);
}

std::optional<Minutes> minutes_in(const LuaTable& table, const char* field) {
  const auto minutes = number_below(table, field, INFINITE + 1.0);
  if (!minutes || *minutes == NO_VAL) return std::nullopt;
  return *minutes == INFINITE ? Minutes::everything() : Minutes::of(*minutes);
}

std::optional<std::string_view> tres_element(std::string_view element, Encoding encoding,
                                             Release release) {
  const auto resource = generic_resource(element, release);
  if (encoding == Encoding::gres) return resource;
  const auto gpus = resource ? gpu_request(*resource) : std::nullopt;
  if (encoding != Encoding::other_per_task) return gpus;
  if (gpus || !parse_tres(element, "cpu").empty()) return std::nullopt;
  return element;
}

FieldValue read_field(const LuaTable& table, const char* field, Encoding encoding,
                      Release release) {
  std::optional<Count> number;
  switch (encoding) {
    case Encoding::text: {
      auto text = table.text(field);
      return text ? text_value(*std::move(text)) : FieldValue{};
    }
    case Encoding::gres:
    case Encoding::gpus:
    case Encoding::per_gpu:
    case Encoding::other_per_task: {
      const auto list = table.text(field);
      return list ? tres_value(*list, encoding, release) : FieldValue{};
    }
    case Encoding::minutes: {
      const auto minutes = minutes_in(table, field);
      if (!minutes) return {};
      const Minutes time = minutes->unlimited ? *minutes : time_asked(minutes->count);
      return text_value(time.unlimited ? "UNLIMITED" : std::to_string(time.count));
    }
    case Encoding::node_range:
      return node_range_value(table);
    case Encoding::count:
      number = job_count_in(table, field);
      break;
    case Encoding::mebibytes:
      number = number_below(table, field, static_cast<double>(MEM_PER_CPU));
      break;
    case Encoding::short_count:
      number = short_count_in(table, field);
      break;
    default:
      number = count_in(table, field);
  }
  return number ? number_value(*number, encoding) : FieldValue{};
}

GivenOption described_option(std::string_view name, std::optional<std::string> text) {
  return {std::string(name), std::move(text), {.kind = Origin::Kind::job_description}};
}

void add_option_sent(const LuaTable& job_desc, const OptionField& row, Release release,
                     Component& component) {
  FieldValue value = read_field(job_desc, row.field, row.encoding, release);
  if (value.state != State::given) return;
  component.options.push_back(described_option(row.option, std::move(value.text)));
}

}  // namespace spolicy
