#include "spank/cluster/fit/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "parser/values/text.hpp"

namespace spolicy {

std::string listed_with(std::span<const std::string> phrases, std::string_view conjunction) {
  if (phrases.size() < 2) return join(phrases, "");
  return fmt::format("{} {} {}", join(phrases.first(phrases.size() - 1), ", "), conjunction,
                     phrases.back());
}

std::string names_listed(const Names& names) {
  constexpr std::size_t most_shown = 8;
  if (names.size() <= most_shown + 1) return each_of(names);
  return fmt::format("{} and {} more", join(std::span(names).first(most_shown), ", "),
                     names.size() - most_shown);
}

std::string quoted_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  return fmt::format("\"{}{}\"", name.substr(0, longest), name.size() > longest ? "..." : "");
}

std::string count_of(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string gres_count_text(Count count, std::string_view name,
                            const std::optional<std::string>& type) {
  if (name == "gpu") return count_of(count, type ? *type + " GPU" : "GPU");
  return fmt::format("{} of the GRES {}{}", count, name, type ? ":" + *type : "");
}

std::optional<std::string> clearly_meant(std::string_view typed, const Names& names) {
  const std::string word = lower_case(typed);
  auto meant = nearest(word, names);
  if (!meant) return std::nullopt;
  const std::size_t distance = edit_distance(word, *meant);
  const auto is_as_near = [&](const std::string& each) {
    return edit_distance(word, each) <= distance;
  };
  // Any name of one or two letters is near to any other.
  if (distance * 2 >= meant->size() || std::ranges::count_if(names, is_as_near) > 1) meant.reset();
  return meant;
}

Names by_likeness(std::string_view name, const Names& names) {
  constexpr std::size_t most_tried = 16;
  const auto same = std::ranges::find_if(
      names, [name](const std::string& each) { return equal_ignoring_case(each, name); });
  const auto first = same != names.end() ? *same : nearest(name, names);
  Names ordered;
  if (first) ordered.push_back(*first);
  for (const std::string& each : names) {
    if (each != first && ordered.size() < most_tried) ordered.push_back(each);
  }
  return ordered;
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

}  // namespace spolicy
