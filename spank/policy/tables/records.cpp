#include "spank/policy/tables/records.hpp"

#include <algorithm>

#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {
namespace {

constexpr std::size_t no_place = std::string_view::npos;

// Where the opening quote is, if the cell that starts `text` has one.
std::optional<std::size_t> opening_quote(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size() && text[at] == ' ') ++at;
  return at < text.size() && text[at] == '"' ? std::optional(at) : std::nullopt;
}

// Two quotes in a row stand for one.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != no_place && text.substr(at + 1).starts_with('"')) at = text.find('"', at + 2);
  return at;
}

// Most cells need no trimming, and a command passes over every key of a large file.
std::string_view trimmed_cell(std::string_view cell) {
  const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~'; };
  return cell.empty() || (is_plain(cell.front()) && is_plain(cell.back())) ? cell
                                                                           : trim_list_entry(cell);
}

}  // namespace

char line_end_of(std::string_view text) { return text.find('\n') != no_place ? '\n' : '\r'; }

std::string_view CellReader::take() {
  const auto opening = opening_quote(rest_);
  const std::size_t closing = opening ? closing_quote(rest_, *opening) : no_place;
  const std::size_t end = rest_.find(separator_, closing != no_place ? closing : 0);
  std::string_view cell = rest_.substr(0, end);
  done_ = end == no_place;
  rest_.remove_prefix(done_ ? rest_.size() : end + 1);
  if (!opening || closing == no_place) return trimmed_cell(cell);

  const std::string_view after = trimmed_cell(cell.substr(closing + 1));
  cell = cell.substr(*opening + 1, closing - *opening - 1);
  if (after.empty() && cell.find('"') == no_place) return trimmed_cell(cell);
  unquoted_.clear();
  for (std::size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2U : 1U) unquoted_ += cell[at];
  return trimmed_cell(unquoted_.append(after));
}

RecordSplitter::RecordSplitter(std::string_view text, char separator)
    : rest_(text),
      separator_(separator),
      line_end_(line_end_of(text)),
      has_quotes_(text.find('"') != no_place) {}

std::size_t RecordSplitter::end_of_line(std::size_t from) const {
  return std::min(rest_.find(line_end_, from), rest_.size());
}

// A last quote that follows a cell's text opens nothing. That spares most lines the walk through
// their cells.
bool RecordSplitter::may_end_in_quotes(std::string_view line) const {
  const std::size_t last = has_quotes_ ? line.rfind('"') : no_place;
  if (last == no_place) return false;
  return last == 0 || line[last - 1] == separator_ || line[last - 1] == ' ' ||
         line[last - 1] == '"';
}

std::optional<std::size_t> RecordSplitter::end_of_quoted_record() const {
  std::size_t end = end_of_line(0);
  for (std::size_t at = 0; at < end; ++at) {
    const auto opening = opening_quote(rest_.substr(at));
    const std::size_t closing = opening ? closing_quote(rest_, at + *opening) : at;
    if (closing == no_place) return std::nullopt;
    const bool has_line_break = closing > end;
    if (has_line_break) end = end_of_line(closing);
    at = std::min(rest_.substr(0, end).find(separator_, closing), end);
    // A quote with text after it opens a cell of a later row, and must not hide the rows between.
    if (has_line_break && !trimmed_cell(rest_.substr(closing + 1, at - closing - 1)).empty()) {
      return std::nullopt;
    }
  }
  return end;
}

CsvRecord RecordSplitter::take() {
  CsvRecord record{rest_.substr(0, end_of_line(0))};
  if (may_end_in_quotes(record.text)) {
    const auto end = end_of_quoted_record();
    record = {rest_.substr(0, end.value_or(record.text.size())), !end};
  }
  rest_.remove_prefix(std::min(record.text.size() + 1, rest_.size()));
  return record;
}

}  // namespace spolicy
