#include "spank/policy/fixes/option_numbers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

using Elements = std::vector<std::string>;

bool is_resource_list(std::string_view option) {
  return option == "gres" || option == "tres-per-task" || option == "licenses" ||
         option.starts_with("gpus");
}

Elements elements_in(const GivenOption& option) {
  const auto pieces = split(option.text.value(), ',');
  return {pieces.begin(), pieces.end()};
}

Elements::iterator element_named(Elements& elements, std::string_view name) {
  return std::ranges::find_if(elements, [name](std::string_view each) {
    if (each.starts_with("gres/") || each.starts_with("gres:")) each.remove_prefix(5);
    return each.substr(0, each.find_first_of(":=*")) == name;
  });
}

std::optional<OptionNumber> number_in_list(const GivenOption& option, std::string_view name,
                                           Release release) {
  Elements elements = elements_in(option);
  auto chosen = element_named(elements, name);
  if (chosen == elements.end()) chosen = elements.begin();
  if (chosen == elements.end()) return std::nullopt;
  const std::size_t start = chosen->find_last_of(":=*") + 1;
  // This reads a suffix too, as in "bandwidth:4G".
  const Resource tail = gres_element("x:" + chosen->substr(start), release);
  // "gpu" and "gpu:a100" count as 1.
  *chosen = tail.type ? *chosen + ":" : chosen->substr(0, start);
  const auto at = static_cast<std::size_t>(chosen - elements.begin());
  return OptionNumber{tail.count, [elements, at](Count count) {
                        Elements changed = elements;
                        changed[at] += std::to_string(count);
                        return join(changed, ",");
                      }};
}

// The end of "-N 2-8" that is in the way.
std::optional<OptionNumber> number_in_range(NodeRange range, Direction direction) {
  const bool lowers = direction == Direction::lower;
  return OptionNumber{lowers ? range.most : range.least, [range, lowers](Count count) {
                        const Count least = lowers ? std::min(range.least, count) : count;
                        const Count most = lowers ? count : std::max(range.most, count);
                        return least == most ? std::to_string(count)
                                             : fmt::format("{}-{}", least, most);
                      }};
}

// The tasks of "1-100:2%5".
std::optional<OptionNumber> number_in_array(std::string_view text) {
  const std::string_view indexes = Cursor{text}.take_field("%");
  Cursor range{indexes};
  const auto first = parse_integer(range.take_field("-"));
  range.take_field(":");
  const Count step = parse_integer(range.rest).value_or(1);
  const auto size = array_size(text);
  if (!first || !size || has_part(indexes, ",") || std::max(*first, step) > largest_option_number) {
    return std::nullopt;
  }
  const std::string rest =
      (step > 1 ? fmt::format(":{}", step) : "") + std::string(text.substr(indexes.size()));
  return OptionNumber{*size, [first = *first, step, rest](Count count) {
                        return fmt::format("{}-{}{}", first, first + (count - 1) * step, rest);
                      }};
}

template <class Unit>
std::optional<OptionNumber> number_in_amount(std::optional<Amount<Unit>> amount) {
  if (!amount) return std::nullopt;
  return OptionNumber{amount->unlimited ? largest_option_number : amount->count,
                      [](Count count) { return to_text(Amount<Unit>::of(count)); }};
}

}  // namespace

std::optional<OptionNumber> number_in(const GivenOption& option, std::string_view element,
                                      Direction direction, Release release) {
  const Option* known = find_option(option.name);
  if (known == nullptr || !option.text) return std::nullopt;
  if (is_resource_list(option.name)) return number_in_list(option, element, release);
  if (option.name == "array") return number_in_array(*option.text);
  if (option.name == "nodes") {
    const auto range = parse_node_range(*option.text);
    return range ? number_in_range(*range, direction) : std::nullopt;
  }
  if (known->type == ValueType::memory) return number_in_amount(parse_memory(*option.text));
  if (known->type == ValueType::time) return number_in_amount(parse_time(*option.text));
  if (known->type == ValueType::text) return std::nullopt;
  const auto count = parse_integer(*option.text);
  const auto plain = [](Count other) { return std::to_string(other); };
  return count ? std::optional(OptionNumber{*count, plain}) : std::nullopt;
}

std::optional<std::string> without_element(const GivenOption& option, std::string_view element) {
  if (!option.text || !is_resource_list(option.name)) return std::nullopt;
  Elements elements = elements_in(option);
  const auto chosen = element_named(elements, element);
  if (chosen == elements.end() || elements.size() == 1) return std::nullopt;
  elements.erase(chosen);
  return join(elements, ",");
}

}  // namespace spolicy
