// Splits the text of a CSV file into records and cells, as spreadsheets and `sacctmgr -P` write it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spolicy {

// The cells of one record, from the left.
class CellReader {
 public:
  CellReader(std::string_view record, char separator) : rest_(record), separator_(separator) {}

  [[nodiscard]] bool done() const { return done_; }
  // Without its quotes and the blanks around it. It is empty past the end of the record, and valid
  // until the next call.
  std::string_view take();

 private:
  std::string_view rest_;
  char separator_;
  bool done_ = false;
  std::string unquoted_;
};

struct CsvRecord {
  std::string_view text;        // A line, or more if a quoted cell holds a line break.
  bool has_open_quote = false;  // The record is then the line alone.
};

class RecordSplitter {
 public:
  RecordSplitter(std::string_view text, char separator);

  [[nodiscard]] bool done() const { return rest_.empty(); }
  CsvRecord take();

 private:
  [[nodiscard]] std::size_t end_of_line(std::size_t from) const;
  [[nodiscard]] bool may_end_in_quotes(std::string_view line) const;
  // Nothing if a quote is not closed.
  [[nodiscard]] std::optional<std::size_t> end_of_quoted_record() const;

  std::string_view rest_;
  char separator_;
  char line_end_;
  bool has_quotes_;
};

// '\n', or '\r' for a file from an old Mac.
char line_end_of(std::string_view text);

}  // namespace spolicy
