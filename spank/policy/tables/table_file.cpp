#include "spank/policy/tables/table_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "spank/policy/model/printable.hpp"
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

std::optional<Value> flag_in_cell(std::string_view cell) {
  if (is_keyword(cell, {"true", "yes", "y", "1"})) return true;
  if (is_keyword(cell, {"false", "no", "n", "0"})) return false;
  return std::nullopt;
}

List list_in_cell(std::string_view cell) {
  List elements;
  for (Cursor rest{cell}; !rest.done();) {
    const std::string_view element = trim_list_entry(rest.take_field(",;\r\n"));
    if (!element.empty()) elements.emplace_back(element);
  }
  return elements;
}

// "1.000" is not taken, since it is a thousand in many countries.
std::string_view without_zero_fraction(std::string_view cell) {
  for (const std::string_view zeros : {".0", ".00", ",0", ",00"}) {
    if (cell.ends_with(zeros)) return cell.substr(0, cell.size() - zeros.size());
  }
  return cell;
}

std::optional<Value> value_in_cell(const Column& column, std::string_view cell) {
  constexpr std::size_t longest_shown = 80;
  if (cell.empty()) return std::nullopt;
  if (column.type == Type::list) return list_in_cell(cell);
  auto value = column.type == Type::flag    ? flag_in_cell(cell)
               : column.type == Type::count ? parse_value(Type::count, without_zero_fraction(cell))
                                            : parse_value(column.type, cell);
  if (value) return value;
  const bool has_marks = column.type == Type::count && made_of(cell, "0123456789.,' -");
  throw RuleFault(
      {.message = fmt::format("{} takes {}, not \"{}\"", column.name, describe_type(column.type),
                              shortened(cell, longest_shown)),
       .hint = has_marks ? "Write it with no fraction and no separator." : ""});
}

Cells values_in(const Table& table, const TableLayout& layout, const List& cells) {
  Cells values;
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    const std::size_t place = layout.columns[at];
    values.push_back(value_in_cell(table.columns[at], place < cells.size() ? cells[place] : ""));
  }
  return values;
}

class TableFileReader {
 public:
  TableFileReader(const Table& table, std::string_view text, TableContents& contents)
      : table_(table), text_(text), contents_(contents), layout_(contents.layout) {}

  // Throws RuleFault. place() then says where.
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
      const std::size_t start = next_start_;
      position_ = start;
      const auto record = records.take();
      if (!record) throw RuleFault({.message = "a quote is not closed"});
      next_start_ = start + record->size() + 1;
      if (++count > most_table_rows || contents_.rows.size() > most_table_rows) {
        throw RuleFault({.message = fmt::format("a table has at most {} rows", most_table_rows)});
      }
      if (!is_for_other_jobs(*record)) add_row(start, cells_in(*record, layout_.separator));
    }
  }

  [[nodiscard]] Location place() const {
    const std::string& path = table_.file->path();
    if (!position_) return {std::make_shared<PolicyFile>(PolicyFile{path})};
    PolicyFile file{path, std::string(text_)};
    std::ranges::replace(file.text, line_end_of(text_), '\n');
    constexpr std::uint32_t whole_line = 200;
    return {std::make_shared<PolicyFile>(std::move(file)), line_at(*position_), 1, whole_line};
  }

 private:
  [[nodiscard]] std::uint32_t line_at(std::size_t position) const {
    return static_cast<std::uint32_t>(
        1 + std::ranges::count(text_.substr(0, position), line_end_of(text_)));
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
        next_start_ = text_.size() - rest.rest.size();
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

  // A row with no key is blank, or holds a total. In sacctmgr's output it is an account's own.
  void add_row(std::size_t start, List cells) {
    cells.resize(std::max(cells.size(), layout_.width));
    const auto has_no_key = [&cells](std::size_t place) { return cells[place].empty(); };
    if (cells.front().starts_with('#') || std::ranges::all_of(layout_.keys, has_no_key)) return;
    if (!std::all_of(cells.begin() + static_cast<std::ptrdiff_t>(layout_.width), cells.end(),
                     std::mem_fn(&std::string::empty))) {
      throw RuleFault({.message = "this row has more cells than the header",
                       .hint = "Put double quotes around a cell that holds the separator."});
    }
    Cells values = values_in(table_, layout_, cells);
    if (!contents_.only_for) values = {};
    List keys{""};
    for (std::size_t key = 0; key < table_.keys.size(); ++key) {
      keys = row_keys(keys, table_.keys[key], cells[layout_.keys[key]]);
    }
    for (std::string& key : keys) {
      const auto [other, is_new] =
          contents_.rows.try_emplace(std::move(key), TableRow{start, values});
      if (is_new || other->second.position == start) continue;
      throw RuleFault(
          {.message = fmt::format("line {} has the same key", line_at(other->second.position))});
    }
  }

  const Table& table_;
  std::string_view text_;
  TableContents& contents_;
  TableLayout& layout_;
  std::optional<std::size_t> position_;  // Of the record that is being read.
  std::size_t next_start_ = 0;
};

}  // namespace

TableContents read_table_file(const Table& table, std::string_view text,
                              std::optional<JobKeys> only_for) {
  TableContents contents{.only_for = std::move(only_for)};
  TableFileReader reader(table, text, contents);
  try {
    reader.read();
  } catch (const RuleFault& fault) {
    contents.rows.clear();
    contents.error = fault.diagnostic;
    contents.error->where = reader.place();
  }
  return contents;
}

Cells read_cells(const Table& table, const TableLayout& layout, std::string_view text,
                 const TableRow& row) {
  const auto record = RecordSplitter(text.substr(row.position), layout.separator).take();
  return values_in(table, layout, cells_in(record.value_or(""), layout.separator));
}

}  // namespace spolicy
