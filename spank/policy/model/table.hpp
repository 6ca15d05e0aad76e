// A [table.NAME] of a policy.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "spank/policy/model/fact.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {

struct Column {
  std::string name;
  Type type = Type::text;
};

// One for each column. An empty cell has no value.
using Cells = std::vector<std::optional<Value>>;

struct TableRow {
  // Where its record starts in the file, or its place among the rows of the policy.
  std::size_t position = 0;
  mutable Cells cells;  // A file's are filled when a job first needs them.
};

// By the row's keys: see row_keys().
using TableRows = std::unordered_map<std::string, TableRow>;

// How a table's file is laid out, as its header shows.
struct TableLayout {
  char separator = ',';
  std::size_t width = 0;  // The number of cells in the header.
  // The places in a record of the table's keys, and of its columns.
  std::vector<std::size_t> keys;
  std::vector<std::size_t> columns;
};

// For each key of a table, the values that a job has for it.
using JobKeys = std::vector<List>;

struct TableContents {
  TableRows rows;
  TableLayout layout;
  std::optional<JobKeys> only_for;  // Set if the rows that these cannot match were left out.
  std::optional<Diagnostic> error;
};

struct Table {
  std::string name;
  Location where;
  std::vector<Fact> keys;
  std::vector<Column> columns;
  std::shared_ptr<const ReferencedFile> file;  // Null if the rows are in the policy.

  mutable TableContents contents;
  mutable std::optional<std::size_t> file_version;  // That `contents` was read from.
  mutable int times_read = 0;
};

}  // namespace spolicy
