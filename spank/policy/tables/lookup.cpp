#include "spank/policy/tables/lookup.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "spank/policy/tables/keys.hpp"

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

}  // namespace

const Cells* find_row(const TableContents& contents, const JobKeys& keys) {
  const TableRow* row = best_row(contents, keys, 0, {});
  if (row != nullptr && row->error) throw RuleFault(contents.bad_rows[*row->error]);
  return row != nullptr ? &row->cells : nullptr;
}

}  // namespace spolicy
