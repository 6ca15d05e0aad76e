// Loads the keys and the rows of a [table.NAME].
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "spank/policy/load/loader.hpp"
#include "spank/policy/tables/cells.hpp"
#include "spank/policy/tables/keys.hpp"

namespace spolicy {
namespace {

void load_table_keys(Loader& loader, const toml::node& node, Table& table) {
  constexpr std::size_t most_keys = 4;
  for (const toml::node* each : one_or_many(node)) {
    const auto name = loader.text(*each, "key");
    const Fact* fact = name ? loader.fact(*name, each->source()) : nullptr;
    if (fact == nullptr) continue;
    if (std::ranges::count(table.keys, fact->name, &Fact::name) > 0) {
      loader.error(each->source(), fmt::format("{} is a key already", fact->name));
    }
    table.keys.push_back(*fact);
  }
  const auto is_list = [](const Fact& key) {
    return key.type == Type::list || key.traits.comma_list;
  };
  const std::size_t count = one_or_many(node).size();
  if (count == 0 || count > most_keys || std::ranges::count_if(table.keys, is_list) > 1) {
    loader.error(node.source(),
                 fmt::format("a table has 1 to {} keys, and at most one is a list", most_keys));
  }
}

std::optional<Value> load_cell(Loader& loader, const Column& column, const toml::node& node) {
  if (node.value_exact<std::string>() == "") return std::nullopt;
  if (column.type == Type::count && (node.is_floating_point() || node.is_string())) {
    try {
      const auto number = node.value_exact<double>();
      return value_in_cell(
          column, number ? fmt::format("{:.0f}", std::trunc(*number)) : node.as_string()->get());
    } catch (const RuleFault& fault) {
      loader.error(node.source(), fault.diagnostic.message, fault.diagnostic.hint);
      return std::nullopt;
    }
  }
  if (column.type != Type::list)
    return load_value(loader, {.type = column.type, .name = column.name}, node);
  if (node.is_string()) return parse_value(Type::list, node.as_string()->get());
  return loader.texts(node, column.name);
}

Cells load_cells(Loader& loader, const Table& table, const toml::table& row) {
  std::vector<std::string_view> names;
  Cells cells;
  for (const Column& column : table.columns) {
    names.emplace_back(column.name);
    const toml::node* node = row.get(column.name);
    cells.push_back(node != nullptr ? load_cell(loader, column, *node) : std::nullopt);
  }
  loader.check_keys(row, names);
  return cells;
}

// `rows` nests once for each key.
void load_rows(Loader& loader, const toml::table& rows, std::size_t level, const List& starts,
               Table& table) {
  for (const Member& member : members_of(rows)) {
    const toml::table* inner = loader.table(member.node, "a row");
    if (inner == nullptr) continue;
    List keys;
    try {
      keys = row_keys(starts, table.keys[level], member.key.str(), table.contents.patterns);
    } catch (const RuleFault& fault) {
      loader.error(member.key.source(), fault.diagnostic.message);
    }
    if (level + 1 < table.keys.size()) {
      load_rows(loader, *inner, level + 1, keys, table);
      continue;
    }
    const TableRow row{table.contents.rows.size(), load_cells(loader, table, *inner)};
    const auto is_repeated = [&](const std::string& key) {
      return table.contents.rows.try_emplace(key, row).first->second.position != row.position;
    };
    if (std::ranges::any_of(keys, is_repeated))
      loader.error(member.key.source(), "another row has the same key");
  }
}

}  // namespace

bool define_table(Loader& loader, const toml::table& written, Table& table) {
  std::vector<Diagnostic>& errors = loader.policy.errors;
  const std::size_t errors_before = errors.size();
  const toml::node* key = written.get("key");
  const toml::node* file = written.get("file");
  if (key == nullptr) {
    errors.push_back(
        {table.where, "this table has no key", R"(Add one, such as key = "partition".)"});
  } else {
    load_table_keys(loader, *key, table);
  }
  if (written.contains("rows") == (file != nullptr))
    errors.push_back({table.where, "a table has either rows or a file"});
  if (errors.size() > errors_before) return false;
  if (file != nullptr) table.file = loader.referenced_file(*file, "file", FileUse::table);
  if (const auto* all = loader.table_at(written, "rows")) load_rows(loader, *all, 0, {""}, table);
  return errors.size() == errors_before;
}

}  // namespace spolicy
