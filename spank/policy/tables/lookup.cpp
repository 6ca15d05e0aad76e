#include "spank/policy/tables/lookup.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "spank/policy/tables/keys.hpp"
#include "spank/policy/tables/table_file.hpp"

namespace spolicy {
namespace {

// A key's own row comes first, then those of the patterns that it matches, then that for any other
// key. Among several patterns, or the elements of a list, the first row in the table counts.
const TableRow* best_row(const TableContents& contents, const JobKeys& keys, std::size_t level,
                         const std::string& start) {
  if (level == keys.size()) {
    const auto found = contents.rows.find(start);
    return found != contents.rows.end() ? &found->second : nullptr;
  }
  const TableRow* best = nullptr;
  const auto try_key = [&](std::string_view key) {
    const TableRow* row =
        best_row(contents, keys, level + 1, std::string(start).append(key) + key_end);
    if (row != nullptr && (best == nullptr || row->position < best->position)) best = row;
  };
  for (const std::string& key : keys[level]) {
    if (key != any_other_key) try_key(key);
  }
  if (const auto patterns = contents.patterns.find(start);
      best == nullptr && patterns != contents.patterns.end()) {
    for (const std::string& pattern : patterns->second) {
      const auto matches = [&pattern](const std::string& key) {
        return fnmatch(pattern.c_str(), key.c_str(), 0) == 0;
      };
      if (std::ranges::any_of(keys[level], matches)) try_key(pattern);
    }
  }
  if (best == nullptr) try_key(any_other_key);
  return best;
}

void read_rows_for(const Table& table, std::optional<JobKeys> keys) {
  if (!table.file) return;
  const auto& kept_for = table.contents.only_for;
  if (table.file_version != table.file->version() || (kept_for && kept_for != keys)) {
    ++table.times_read;
    keep_contents(table, read_table_file(table, table.file->text(), std::move(keys)));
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
  const TableRow* row = best_row(table.contents, keys, 0, {});
  if (row != nullptr && row->error) throw RuleFault(table.contents.bad_rows[*row->error]);
  return row != nullptr ? &row->cells : nullptr;
}

void read_all_rows(const Table& table) { read_rows_for(table, std::nullopt); }

void keep_contents(const Table& table, TableContents contents) {
  table.contents = std::move(contents);
  table.file_version = table.file->version();
}

}  // namespace spolicy
