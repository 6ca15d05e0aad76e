#include "spank/policy/tables/list_file.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {
namespace {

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

// FNV-1a.
std::uint64_t hash_ignoring_case(std::string_view text) {
  constexpr std::uint64_t prime = 0x100000001b3;
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) {
    const bool is_upper = letter >= 'A' && letter <= 'Z';
    hash = (hash ^ static_cast<unsigned char>(is_upper ? letter - 'A' + 'a' : letter)) * prime;
  }
  return hash ^ (hash >> 32);
}

bool same_line(std::string_view one, std::string_view other, bool ignore_case) {
  return ignore_case ? equal_ignoring_case(one, other) : one == other;
}

}  // namespace

const std::optional<std::string>& ListFile::lines_if_few() {
  constexpr std::size_t most_lines = 1024;
  std::string_view rest = text_;
  if (std::exchange(counted_, true)) return few_lines_;
  few_lines_.emplace();
  for (std::size_t count = 0; !rest.empty();) {
    const std::string_view line = take_list_line(rest);
    if (line.empty()) continue;
    if (++count > most_lines) return few_lines_ = std::nullopt;
    few_lines_->append(line).push_back('\n');
  }
  return few_lines_;
}

std::string_view& ListFile::slot_for(std::string_view line, bool ignore_case) {
  for (auto at = hash_ignoring_case(line);; ++at) {
    std::string_view& slot = index_[at & (index_.size() - 1)];
    if (slot.empty() || same_line(slot, line, ignore_case)) return slot;
  }
}

std::vector<std::string_view> ListFile::lines() const {
  std::vector<std::string_view> found;
  for (std::string_view rest = text_; !rest.empty();) {
    if (const auto line = take_list_line(rest); !line.empty()) found.push_back(line);
  }
  return found;
}

void ListFile::build_index() {
  if (!index_.empty()) return;
  const auto all = lines();
  index_.resize(std::bit_ceil(all.size() * 3 / 2 + 2));
  for (const std::string_view line : all) slot_for(line, false) = line;
}

bool ListFile::has_line(std::string_view wanted, bool ignore_case) {
  std::string_view rest = text_;
  if (wanted.empty()) return false;
  // A command searches once or twice, so a plain scan is cheapest there.
  constexpr int scans_before_index = 8;
  if (index_.empty() && searches_ < scans_before_index) {
    ++searches_;
    while (!rest.empty()) {
      if (same_line(take_list_line(rest), wanted, ignore_case)) return true;
    }
    return false;
  }
  build_index();
  return !slot_for(wanted, ignore_case).empty();
}

}  // namespace spolicy
