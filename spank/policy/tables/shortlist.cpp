#include "spank/policy/tables/shortlist.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "parser/values/cursor.hpp"
#include "spank/policy/tables/keys.hpp"
#include "spank/policy/tables/table_file.hpp"

namespace spolicy {
namespace {

// Sets the bit that tells "a" from "A" in every byte. It makes some other bytes equal too, which
// only adds lines.
void fold_case(std::string& text) {
  constexpr std::uint64_t case_bits = 0x2020202020202020;
  char* at = text.data();
  char* const end = at + text.size();
  for (std::uint64_t word = 0; end - at >= std::ptrdiff_t{sizeof word}; at += sizeof word) {
    std::memcpy(&word, at, sizeof word);
    word |= case_bits;
    std::memcpy(at, &word, sizeof word);
  }
  for (; at != end; ++at) *at |= ' ';
}

// A quoted cell is open at the end of a line only if the last quote that is not one of a pair can
// start a cell.
bool may_end_in_quotes(std::string_view line) {
  for (std::size_t last = line.rfind('"'); last != std::string_view::npos; last = line.rfind('"')) {
    line = line.substr(0, last);
    if (line.empty()) return true;
    const char before = line.back();
    if (before != '"')
      return before == ',' || before == ';' || before == '\t' || before == '|' || before == ' ';
    line.remove_suffix(1);
  }
  return false;
}

bool may_have_cell_of_several_lines(std::string_view lines) {
  if (!has_part(lines, "\"")) return false;
  for (Cursor rest{lines}; !rest.done(); rest.take(1)) {
    if (may_end_in_quotes(rest.take(rest.rest.find('\n')))) return true;
  }
  return false;
}

// The job's values for a key that a row can only write as they are.
std::optional<List> texts_to_search_for(const Table& table, const JobKeys& keys) {
  const auto is_plain = [](const std::string& text) {
    return !text.empty() && !has_part(text, "\"");
  };
  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (!is_compared_as_text(table.keys[at]) || !std::ranges::all_of(keys[at], is_plain)) continue;
    List texts = keys[at];
    std::ranges::for_each(texts, fold_case);
    return texts;
  }
  return std::nullopt;
}

class Shortlist {
 public:
  explicit Shortlist(List wanted) : wanted_(std::move(wanted)) {}

  bool add(std::string_view lines) {
    size_ += lines.size();
    if (size_ > most_table_mebibytes << 20U || may_have_cell_of_several_lines(lines)) return false;
    for (; top_lines_ <= most_lines_above_header && !lines.empty(); ++top_lines_) {
      const std::string_view line = line_from(lines, 0);
      kept.append(line);
      lines.remove_prefix(line.size());
    }
    folded_.assign(lines);
    fold_case(folded_);
    starts_.clear();
    note_lines_with(any_other_key, lines, lines);
    for (const std::string& text : wanted_) note_lines_with(text, folded_, lines);
    std::ranges::sort(starts_);
    starts_.erase(std::unique(starts_.begin(), starts_.end()), starts_.end());
    for (const std::size_t start : starts_) kept.append(line_from(lines, start));
    return true;
  }

  std::string kept;

 private:
  static std::string_view line_from(std::string_view lines, std::size_t start) {
    return lines.substr(start, std::min(lines.find('\n', start), lines.size()) + 1 - start);
  }

  void note_lines_with(std::string_view text, std::string_view searched, std::string_view lines) {
    for (std::size_t from = 0; from < lines.size();) {
      const auto* found = static_cast<const char*>(
          memmem(&searched[from], searched.size() - from, text.data(), text.size()));
      if (found == nullptr) return;
      const std::size_t start =
          lines.substr(0, static_cast<std::size_t>(found - searched.data())).rfind('\n') + 1;
      starts_.push_back(start);
      from = start + line_from(lines, start).size();
    }
  }

  List wanted_;
  std::size_t size_ = 0;
  std::size_t top_lines_ = 0;
  std::string folded_;
  std::vector<std::size_t> starts_;
};

}  // namespace

std::optional<std::string> shortlist_lines(const Table& table, const JobKeys& keys) {
  auto wanted = texts_to_search_for(table, keys);
  if (!wanted) return std::nullopt;
  Shortlist list(*std::move(wanted));
  if (!table.file->scan([&list](std::string_view lines) { return list.add(lines); })) return {};
  return std::move(list.kept);
}

}  // namespace spolicy
