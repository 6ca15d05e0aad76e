#include "spank/policy/tables/table_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "spank/policy/tables/cells.hpp"
#include "spank/policy/tables/keys.hpp"
#include "spank/policy/tables/records.hpp"

namespace spolicy {
namespace {

// "Hours left" and "hours-left" both head the column hours_left.
std::string heading_of(std::string_view name) {
  std::string heading = lower_case(name.substr(name.starts_with("--") ? 2 : 0));
  std::ranges::replace(heading, ' ', '_');
  std::ranges::replace(heading, '-', '_');
  return heading;
}

List headings_wanted(const Table& table) {
  List wanted;
  for (const Fact& key : table.keys) wanted.push_back(heading_of(key.name));
  for (const Column& column : table.columns) wanted.push_back(heading_of(column.name));
  return wanted;
}

List cells_in(std::string_view record, char separator) {
  constexpr std::size_t usual_cells = 8;
  List cells;
  cells.reserve(usual_cells);
  for (CellReader reader(record, separator); !reader.done();) cells.emplace_back(reader.take());
  return cells;
}

// How a table's file is laid out, as its header shows.
struct TableLayout {
  char separator = ',';
  std::size_t width = 0;  // The number of cells in the header.
  // The places in a record of the table's keys, and of its columns.
  std::vector<std::size_t> keys;
  std::vector<std::size_t> columns;
};

class TableFileReader {
 public:
  TableFileReader(const Table& table, std::string_view text, TableContents& contents)
      : table_(table), text_(text), contents_(contents) {}

  // Throws RuleFault if the file as a whole is at fault.
  void read() {
    if (text_.size() > most_table_mebibytes << 20U) {
      throw RuleFault(
          {.message = fmt::format("a table's file has at most {} MiB", most_table_mebibytes)});
    }
    const std::string_view body = read_header();
    if (!contents_.only_for)
      contents_.rows.reserve(
          std::min(static_cast<std::size_t>(std::ranges::count(body, '\n')), most_table_rows));
    std::size_t count = 0;
    for (RecordSplitter records(body, layout_.separator); !records.done();) {
      const CsvRecord record = records.take();
      position_ = static_cast<std::size_t>(record.text.data() - text_.data());
      if (++count > most_table_rows || contents_.rows.size() > most_table_rows) {
        throw RuleFault({.message = fmt::format("a table has at most {} rows", most_table_rows)});
      }
      if (record.has_open_quote || !is_for_other_jobs(record.text)) add_row(record);
    }
  }

  // Places the error at the record that is being read.
  Diagnostic located(Diagnostic error) {
    constexpr std::uint32_t whole_line = 200;
    const std::string& path = table_.file->path();
    error.where =
        position_ ? line_at(*position_) : Location{std::make_shared<PolicyFile>(PolicyFile{path})};
    error.where.length = whole_line;
    return error;
  }

 private:
  Location line_at(std::size_t position) {
    if (!file_) {
      std::string text(text_);
      std::ranges::replace(text, line_end_of(text_), '\n');
      file_ = std::make_shared<PolicyFile>(PolicyFile{table_.file->path(), std::move(text)});
    }
    const auto& starts = file_->line_starts;
    const auto line = std::ranges::upper_bound(starts, position) - starts.begin();
    return {file_, static_cast<std::uint32_t>(line), 1};
  }

  // The header is the first line that has every heading. Gives the text below it.
  std::string_view read_header() {
    const List wanted = headings_wanted(table_);
    List fewest_missing = wanted;
    const char line_end = line_end_of(text_);
    Cursor rest{text_};
    for (std::size_t line = 0; line <= most_lines_above_header && !rest.done(); ++line) {
      const std::size_t start = text_.size() - rest.rest.size();
      const std::string_view record = rest.take(rest.rest.find(line_end));
      rest.take(1);
      for (const char separator : {',', ';', '\t', '|'}) {
        List headings = cells_in(record, separator);
        for (std::string& heading : headings) heading = heading_of(heading);
        List missing = wanted;
        std::erase_if(missing, [&](auto& name) { return std::ranges::count(headings, name) > 0; });
        if (missing.size() >= fewest_missing.size()) continue;
        position_ = start;
        fewest_missing = std::move(missing);
        if (!fewest_missing.empty()) continue;
        lay_out(wanted, headings, separator);
        return rest.rest;
      }
    }
    throw RuleFault({.message = position_
                                    ? fmt::format("the header lacks {}", join(fewest_missing, ", "))
                                    : fmt::format("the table {} has no header here", table_.name),
                     .hint = fmt::format("Its header must name {}.", join(wanted, ", "))});
  }

  void lay_out(const List& wanted, const List& headings, char separator) {
    layout_ = {separator, headings.size()};
    for (const std::string& name : wanted) {
      if (std::ranges::count(headings, name) > 1) {
        throw RuleFault({.message = fmt::format("the header names {} twice", name)});
      }
      auto& places = layout_.keys.size() < table_.keys.size() ? layout_.keys : layout_.columns;
      places.push_back(
          static_cast<std::size_t>(std::ranges::find(headings, name) - headings.begin()));
    }
  }

  [[nodiscard]] bool is_for_other_jobs(std::string_view record) const {
    const auto& of_job = contents_.only_for;
    if (!of_job) return false;
    for (std::size_t key = 0; key < table_.keys.size(); ++key) {
      CellReader cells(record, layout_.separator);
      for (std::size_t place = 0; place < layout_.keys[key]; ++place) cells.take();
      if (is_for_others(table_.keys[key], cells.take(), (*of_job)[key])) return true;
    }
    return false;
  }

  std::size_t note_bad_row(Diagnostic error) {
    contents_.bad_rows.push_back(located(std::move(error)));
    return contents_.bad_rows.size() - 1;
  }

  [[nodiscard]] Cells values_in(const List& cells) const {
    if (!std::all_of(cells.begin() + static_cast<std::ptrdiff_t>(layout_.width), cells.end(),
                     std::mem_fn(&std::string::empty))) {
      throw RuleFault({.message = "this row has more cells than the header",
                       .hint = "Put double quotes around a cell that holds the separator."});
    }
    Cells values;
    for (std::size_t at = 0; at < table_.columns.size(); ++at) {
      values.push_back(value_in_cell(table_.columns[at], cells[layout_.columns[at]]));
    }
    return values;
  }

  // A row with no key is blank, or holds a total. In sacctmgr's output it is an account's own.
  void add_row(const CsvRecord& record) {
    List cells = cells_in(record.text, layout_.separator);
    cells.resize(std::max(cells.size(), layout_.width));
    const auto has_no_key = [&cells](std::size_t place) { return cells[place].empty(); };
    if (cells.front().starts_with('#') || std::ranges::all_of(layout_.keys, has_no_key)) return;
    TableRow row{position_.value()};
    List keys;
    try {
      List starts{""};
      for (std::size_t key = 0; key < table_.keys.size(); ++key) {
        std::string& written = cells[layout_.keys[key]];
        if (record.has_open_quote) std::erase(written, '"');
        starts = row_keys(starts, table_.keys[key], written, contents_.patterns);
      }
      keys = std::move(starts);
      if (record.has_open_quote) throw RuleFault({.message = "a quote is not closed"});
      row.cells = values_in(cells);
    } catch (const RuleFault& fault) {
      row.cells.resize(table_.columns.size());
      row.error = note_bad_row(fault.diagnostic);
    }
    keep_row(row, std::move(keys));
  }

  // Neither of two rows with the same key counts.
  void keep_row(const TableRow& row, List keys) {
    std::optional<std::size_t> repeated;
    for (std::string& key : keys) {
      TableRow& kept = contents_.rows.try_emplace(std::move(key), row).first->second;
      if (kept.position == row.position) continue;
      if (!repeated) {
        repeated = note_bad_row(
            {.message = fmt::format("line {} has the same key", line_at(kept.position).line)});
      }
      kept.error = repeated;
    }
  }

  const Table& table_;
  std::string_view text_;
  TableContents& contents_;
  TableLayout layout_;
  std::optional<std::size_t> position_;     // Of the record that is being read.
  std::shared_ptr<const PolicyFile> file_;  // Made for the first error.
};

}  // namespace

TableContents read_table_file(const Table& table, std::string_view text,
                              std::optional<JobKeys> only_for) {
  TableContents contents{.only_for = std::move(only_for)};
  TableFileReader reader(table, text, contents);
  try {
    reader.read();
  } catch (const RuleFault& fault) {
    return {.error = reader.located(fault.diagnostic)};
  }
  return contents;
}

}  // namespace spolicy
