#include "spank/policy/tables/lookup.hpp"

#include <algorithm>

#include "spank/policy/tables/keys.hpp"
#include "spank/policy/tables/shortlist.hpp"
#include "spank/policy/tables/table_file.hpp"

namespace spolicy {
namespace {

// A key's own row comes before that for any other key. Of the rows for the elements of a list, the
// first in the table counts.
const TableRow* best_row(const TableRows& rows, const JobKeys& keys, std::size_t level,
                         const std::string& start) {
  if (level == keys.size()) {
    const auto found = rows.find(start);
    return found != rows.end() ? &found->second : nullptr;
  }
  const auto row_for = [&](std::string_view key) {
    return best_row(rows, keys, level + 1, std::string(start).append(key) + key_end);
  };
  const TableRow* best = nullptr;
  for (const std::string& key : keys[level]) {
    const TableRow* row = row_for(key);
    if (row != nullptr && (best == nullptr || row->position < best->position)) best = row;
  }
  return best != nullptr ? best : row_for(any_other_key);
}

TableContents contents_for(const Table& table, std::optional<JobKeys> keys) {
  if (const auto lines = keys ? shortlist_lines(table, *keys) : std::nullopt) {
    TableContents contents = read_table_file(table, *lines, keys);
    // Only the whole file gives an error its line.
    if (!contents.error) return contents;
  }
  return read_table_file(table, table.file->text(), std::move(keys));
}

void read_rows_for(const Table& table, std::optional<JobKeys> keys) {
  if (!table.file) return;
  const auto& kept_for = table.contents.only_for;
  if (table.file_version != table.file->version() || (kept_for && kept_for != keys)) {
    ++table.times_read;
    keep_contents(table, contents_for(table, std::move(keys)));
  }
  if (const auto& error = table.contents.error) throw RuleFault(*error);
}

}  // namespace

const Cells* find_row(const Table& table, const JobKeys& keys) {
  // A command looks for one job, and passing over the other rows is ten times as quick as reading
  // them.
  constexpr int most_passes = 8;
  constexpr std::size_t most_keys_for_a_pass = 8;
  const auto is_short = [](const List& each) { return each.size() <= most_keys_for_a_pass; };
  const bool is_kept = table.contents.only_for == keys;
  const bool passes =
      (is_kept || table.times_read < most_passes) && std::ranges::all_of(keys, is_short);
  read_rows_for(table, passes ? std::optional(keys) : std::nullopt);
  const TableRow* row = best_row(table.contents.rows, keys, 0, {});
  return row != nullptr ? &cells_of(table, *row) : nullptr;
}

const Cells& cells_of(const Table& table, const TableRow& row) {
  if (row.cells.empty())
    row.cells = read_cells(table, table.contents.layout, table.file->text(), row);
  return row.cells;
}

void read_all_rows(const Table& table) { read_rows_for(table, std::nullopt); }

void keep_contents(const Table& table, TableContents contents) {
  table.contents = std::move(contents);
  table.file_version = table.file->version();
}

}  // namespace spolicy
