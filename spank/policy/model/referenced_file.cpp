#include "spank/policy/model/referenced_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

// A name that is pasted from a web page may come with non-breaking spaces.
std::string_view trim_list_entry(std::string_view entry) {
  constexpr std::string_view space = "\u00A0";
  entry = trim(entry);
  while (entry.starts_with(space)) entry = trim(entry.substr(space.size()));
  while (entry.ends_with(space)) entry = trim(entry.substr(0, entry.size() - space.size()));
  return entry;
}

// Takes the next line off `text`, without its comment and the blanks around it. A `#` inside a
// word is part of it.
std::string_view take_list_line(std::string_view& text) {
  std::size_t end = 0;
  std::optional<std::size_t> comment;
  for (; end < text.size() && text[end] != '\n' && text[end] != '\r'; ++end) {
    if (text[end] != '#' || comment) continue;
    if (end == 0 || text[end - 1] == ' ' || text[end - 1] == '\t') comment = end;
  }
  const std::string_view line = text.substr(0, comment.value_or(end));
  text.remove_prefix(std::min(end + 1, text.size()));
  return trim_list_entry(line);
}

bool before_ignoring_case(std::string_view left, std::string_view right) {
  constexpr int case_bit = 0x20;
  return std::lexicographical_compare(
      left.begin(), left.end(), right.begin(), right.end(),
      [](char one, char other) { return (one | case_bit) < (other | case_bit); });
}

}  // namespace

ReferencedFile::ReferencedFile(std::string path, Location named_at, FileReader read)
    : path_(std::move(path)), named_at_(std::move(named_at)), read_(std::move(read)) {}

std::string_view ReferencedFile::text() const {
  if (!content_) {
    content_ = read_(path_);
    const auto* bytes = std::get_if<std::string>(&*content_);
    if (bytes != nullptr && bytes->find('\0') != std::string::npos) {
      content_ = Failure{"it holds NUL bytes, as UTF-16 does; save it as UTF-8"};
    }
  }
  if (const auto* failure = std::get_if<Failure>(&*content_)) {
    throw RuleFault({named_at_, fmt::format("cannot read {}: {}", path_, failure->reason)});
  }
  std::string_view whole = std::get<std::string>(*content_);
  if (whole.starts_with(byte_order_mark)) whole.remove_prefix(byte_order_mark.size());
  return whole;
}

std::optional<std::string> ReferencedFile::unprintable_line() const {
  for (std::string_view rest = text(); !rest.empty();) {
    const std::string_view line = take_list_line(rest);
    if (std::string shown = printable(line); shown != line) return shown;
  }
  return std::nullopt;
}

bool ReferencedFile::has_line(std::string_view wanted, bool ignore_case) const {
  std::string_view rest = text();
  if (wanted.empty()) return false;
  const auto is_wanted = [wanted, ignore_case](std::string_view line) {
    return ignore_case ? equal_ignoring_case(line, wanted) : line == wanted;
  };
  // A command searches once or twice, so a plain scan is cheapest there. The controller searches
  // for every job, and so builds an index.
  constexpr int scans_before_index = 8;
  if (searches_ < scans_before_index) {
    ++searches_;
    while (!rest.empty()) {
      if (is_wanted(take_list_line(rest))) return true;
    }
    return false;
  }
  if (index_.empty()) {
    while (!rest.empty()) index_.push_back(take_list_line(rest));
    std::sort(index_.begin(), index_.end(), before_ignoring_case);
  }
  const auto alike = std::equal_range(index_.begin(), index_.end(), wanted, before_ignoring_case);
  return std::any_of(alike.first, alike.second, is_wanted);
}

}  // namespace spolicy
