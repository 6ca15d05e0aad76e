// A [table.NAME] of a policy.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <set>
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
  Cells cells;
  std::optional<std::size_t> error;  // An index into TableContents::bad_rows.
};

// By the row's keys: see row_keys().
using TableRows = std::unordered_map<std::string, TableRow>;

// The keys that are shell patterns, by the keys that stand before them in their rows.
using KeyPatterns = std::unordered_map<std::string, std::set<std::string>>;

// For each key of a table, the values that a job has for it.
using JobKeys = std::vector<List>;

struct TableContents {
  TableRows rows;
  KeyPatterns patterns;
  std::vector<Diagnostic> bad_rows;
  std::optional<JobKeys> only_for;  // Set if the rows that these cannot match were left out.
  std::optional<Diagnostic> error;  // Of the file as a whole, which then has no rows.
};

struct Table {
  std::string name;
  Location where;
  std::vector<Fact> keys;
  std::vector<Column> columns;
  // It has one of these. PolicyCache gives the rows of either.
  std::shared_ptr<const ReferencedFile> file;
  TableContents contents;
};

}  // namespace spolicy
