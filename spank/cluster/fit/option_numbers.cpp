#include "spank/cluster/fit/option_numbers.hpp"

#include <algorithm>

#include "parser/options/option_table.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"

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

std::optional<OptionNumber> number_in_list(const GivenOption& option, std::string_view name) {
  Elements elements = elements_in(option);
  auto chosen = element_named(elements, name);
  if (chosen == elements.end()) chosen = elements.begin();
  if (chosen == elements.end()) return std::nullopt;
  const std::size_t start = chosen->find_last_of(":=*") + 1;
  // This reads a suffix too, as in "bandwidth:4G", and the sign that the oldest release takes.
  const Resource tail = gres_element("x:" + chosen->substr(start), v22_05);
  // "gpu" and "gpu:a100" count as 1.
  *chosen = tail.type ? *chosen + ":" : chosen->substr(0, start);
  const auto at = static_cast<std::size_t>(chosen - elements.begin());
  return OptionNumber{tail.count, [elements, at](Count count) {
                        Elements changed = elements;
                        changed[at] += std::to_string(count);
                        return join(changed, ",");
                      }};
}

}  // namespace

std::optional<OptionNumber> number_in(const GivenOption& option, std::string_view element) {
  const Option* known = find_option(option.name);
  if (known == nullptr || !option.text) return std::nullopt;
  if (is_resource_list(option.name)) return number_in_list(option, element);
  const auto plain = [](Count count) { return std::to_string(count); };
  if (option.name == "nodes") {
    const auto range = parse_node_range(*option.text);
    return range ? std::optional(OptionNumber{range->least, plain}) : std::nullopt;
  }
  if (known->type == ValueType::memory) {
    const auto size = parse_memory(*option.text);
    if (!size) return std::nullopt;
    return OptionNumber{size->unlimited ? largest_option_number : size->count,
                        [](Count count) { return to_text(Mebibytes::of(count)); }};
  }
  if (known->type == ValueType::time) {
    const auto time = parse_time(*option.text);
    if (!time) return std::nullopt;
    return OptionNumber{time->unlimited ? largest_option_number : time->count,
                        [](Count count) { return to_text(Minutes::of(count)); }};
  }
  if (known->type == ValueType::text) return std::nullopt;
  const auto count = parse_integer(*option.text);
  return count ? std::optional(OptionNumber{*count, plain}) : std::nullopt;
}

std::optional<std::string> with_word_replaced(std::string text, const std::string& word,
                                              const std::string& by) {
  const auto is_boundary = [&text](std::size_t at) {
    return at >= text.size() ||
           std::string_view(",:=/&|()[]*").find(text[at]) != std::string_view::npos;
  };
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at > 0 && !is_boundary(at - 1)) || !is_boundary(end)) continue;
    if (!by.empty()) return text.replace(at, word.size(), by);
    if (end < text.size() && text[end] == ':') return text.erase(at, word.size() + 1);
    return at > 0 ? text.erase(at - 1, word.size() + 1) : "1";
  }
  return std::nullopt;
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
