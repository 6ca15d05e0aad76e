#include "parser/values/resources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

// What a count is multiplied by: "k" and "KiB" are 1024, and "kb" is 1000.
std::optional<std::uint64_t> suffix_factor(std::string_view suffix) {
  if (suffix.empty()) return 1;
  const std::size_t power = std::string_view("kmgtp").find(lower_case(suffix.substr(0, 1)));
  if (power == std::string_view::npos || !is_keyword(suffix.substr(1), {"", "ib", "b"})) return {};
  std::uint64_t factor = 1;
  for (std::size_t step = 0; step <= power; ++step) factor *= suffix.size() == 2 ? 1000U : 1024U;
  return factor;
}

// "4" or "4k". A type such as "2080ti" is not a count. Before 23.11, a count may also start with
// blanks and a sign, and a suffix alone is 0. The product wraps at 64 bits, as Slurm's does.
std::optional<Count> resource_count(std::string_view text, Release release) {
  if (text.empty() ||
      (!by_release::gres_counts_take_a_sign(release) && !Cursor{text}.at_one_of(decimal_digits)))
    return {};
  const auto number = take_unsigned(text);
  const auto factor = suffix_factor(text);
  if (!factor || number == std::numeric_limits<std::uint64_t>::max()) return std::nullopt;
  return static_cast<Count>(
      std::min<std::uint64_t>(number.value_or(0) * *factor, std::numeric_limits<Count>::max()));
}

Resource read_resource(std::string_view element, std::string_view written, Release release) {
  Resource resource{.text = std::string(written)};
  auto last = by_release::controller_reads_tres_from_right(release) ? element.rfind('=')
                                                                    : std::string_view::npos;
  if (last == std::string_view::npos) last = element.rfind(':');
  if (last != std::string_view::npos) {
    if (const auto count = resource_count(element.substr(last + 1), release)) {
      resource.count = *count;
      element = element.substr(0, last);
    }
  }
  Cursor fields{element};
  resource.name = fields.take_field(":");
  if (gres_type_id(fields.rest) != 0) resource.type = fields.rest;
  return resource;
}

// The user may type the prefix that the command would add.
std::string_view without_gres_prefix(std::string_view element, Release release) {
  Cursor rest{element};
  if (rest.skip("gres/")) return rest.rest;
  return rest.skip("gres:") && !ends_gres_list(rest.rest, release) ? rest.rest : element;
}

Count as_c_int(std::string_view text) {
  return static_cast<std::int32_t>(leading_number(text).number.value_or(0));
}

// From 23.11 the command reads --gpus-per-task itself: a type up to the first colon, and then a
// number with no suffix. Before 25.05 it drops a second type, which still counts here.
std::string gpus_per_task_as_tres(std::string_view text, Release release) {
  // Twice what Slurm takes for the field. It bounds the searches below.
  constexpr std::size_t longest_list = 2048;
  const char equals = by_release::tres_per_task_uses_equals(release) ? '=' : ':';
  std::string list;
  for (Cursor rest{text.substr(0, longest_list)}; !rest.done(); rest.take_field(",")) {
    auto end = rest.rest.find(':');
    if (end == std::string_view::npos) end = rest.rest.find(equals);
    const bool has_type = end != std::string_view::npos;
    const std::string start = has_type
                                  ? fmt::format("gres/gpu:{}{}", rest.rest.substr(0, end), equals)
                                  : fmt::format("gres/gpu{}", equals);
    const Count count = as_c_int(rest.rest.substr(has_type ? end + 1 : 0));
    if (count != 0 && !has_part(list, start))
      list = fmt::format("{}{}{}{}", start, count, list.empty() ? "" : ",", list);
    if (!has_type) break;
  }
  return list;
}

}  // namespace

std::vector<Resource> gres_in_option(std::string_view option, std::string_view text,
                                     Release release) {
  if (option == "gres") return parse_gres(text, release);
  if (!counts_gpus(option)) return parse_tres(text, "gres", release);
  return parse_tres(gpus_as_tres(option, text, release), "gres", release);
}

std::vector<Resource> parse_gres(std::string_view text, Release release) {
  std::vector<Resource> resources;
  if (equal_ignoring_case(text, "none")) return resources;
  for (const auto written : split(text, ',')) {
    const auto element = without_gres_prefix(written, release);
    if (ends_gres_list(element, release)) break;
    resources.push_back(read_resource(element, written, release));
  }
  return resources;
}

Resource gres_element(std::string_view element, Release release) {
  return read_resource(element, element, release);
}

std::string gpus_text(const Resource& gpus) {
  return gpus.type ? fmt::format("{}:{}", *gpus.type, gpus.count) : std::to_string(gpus.count);
}

std::vector<Resource> without_repeats(std::vector<Resource> resources) {
  std::vector<Resource> kept;
  std::map<std::pair<std::string, std::uint32_t>, std::size_t> places;
  for (Resource& each : resources) {
    if (each.count == 0) continue;
    const auto [place, is_new] =
        places.try_emplace({each.name, gres_type_id(each.type.value_or(""))}, kept.size());
    if (is_new) {
      kept.push_back(std::move(each));
    } else {
      kept[place->second].count = each.count;
    }
  }
  return kept;
}

std::uint32_t gres_type_id(std::string_view type) {
  std::uint32_t id = 0;
  for (std::size_t at = 0; at < type.size(); ++at) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): Slurm too adds a plain char, with its sign.
    id += static_cast<std::uint32_t>(type[at]) << (at % 4 * 8);
  }
  return id;
}

std::string_view gres_element_prefix(Release release) {
  return by_release::gres_prefix_has_slash(release) ? "gres/" : "gres:";
}

std::optional<std::string_view> after_tres_kind(std::string_view element, std::string_view kind,
                                                Release release) {
  for (auto at = element.find(kind); at != std::string_view::npos; at = element.find(kind)) {
    Cursor rest{element.substr(at + kind.size())};
    const bool has_slash = by_release::gres_prefix_has_slash(release);  // It may be left out.
    if (rest.skip(has_slash ? "/" : ":") || has_slash) return rest.rest;
    element = rest.rest;
  }
  return std::nullopt;
}

bool ends_gres_list(std::string_view element, Release release) {
  if (!by_release::controller_reads_tres_from_right(release)) return false;
  if (!Cursor{element}.at_one_of(":=")) return resource_count(element, release).has_value();
  return gres_element(element, release).count != 0;
}

std::string gpus_as_tres(std::string_view option, std::string_view text, Release release) {
  if (option == "gpus-per-task" && by_release::tres_per_task_repeats_options(release))
    return gpus_per_task_as_tres(text, release);
  std::string list;
  for (const auto element : split(text, ',')) {
    list.append(list.empty() ? "" : ",").append(gres_element_prefix(release)).append("gpu:") +=
        element;
  }
  return list;
}

std::vector<Resource> parse_tres(std::string_view text, std::string_view kind, Release release) {
  std::vector<Resource> resources;
  for (const auto written : split(text, ',')) {
    // The commands turn the older "gres:" into "gres/".
    Cursor older{written};
    const auto element =
        older.skip(kind) && older.skip(":") ? older.rest : after_tres_kind(written, kind, release);
    if (!element || element->empty()) continue;
    if (kind == "gres" && ends_gres_list(*element, release)) break;
    resources.push_back(read_resource(*element, written, release));
  }
  return resources;
}

std::optional<Count> cpus_in_tres(std::string_view text, Release release) {
  if (!by_release::command_parses_cpus_as_tres(release)) {
    // The number starts one character after the name, whichever that is.
    const auto at =
        lower_case(text).find(by_release::tres_per_task_uses_equals(release) ? "cpu" : "cpu:");
    if (at == std::string::npos) return std::nullopt;
    return as_c_int(text.substr(std::min(at + std::string_view("cpu=").size(), text.size())));
  }
  for (const auto written : split(text, ',')) {
    if (const auto element = after_tres_kind(written, "cpu", release))
      return resource_count(*element, release).value_or(gres_element(*element, release).count);
  }
  return std::nullopt;
}

std::vector<Resource> parse_licenses(std::string_view text) {
  std::vector<Resource> licenses;
  for (Cursor list{text}; !list.done();) {
    // Commas inside parentheses belong to a list of nodes: "power(n[1,3]):2".
    const auto written = list.take_field_outside(",;|", '(', ')');
    if (written.empty()) continue;
    Resource license{.name = std::string(Cursor{written}.take_field(":=(")),
                     .text = std::string(written)};
    Cursor count{written};
    if (count.take_field_outside(":=", '(', ')') != written) {
      // Unlike a GRES, its count has 32 bits and no suffix, and an empty one is 0.
      const Count number = as_c_int(count.rest);
      if (leading_number(count.rest).rest.empty() && number >= 0) license.count = number;
    }
    licenses.push_back(std::move(license));
  }
  return licenses;
}

}  // namespace spolicy
