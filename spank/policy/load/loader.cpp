#include "spank/policy/load/loader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/messages/phrases.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {

Location Loader::at(const toml::source_region& region) const {
  const bool on_one_line =
      region.end.line == region.begin.line && region.end.column > region.begin.column;
  return {file, region.begin.line, region.begin.column,
          on_one_line ? region.end.column - region.begin.column : 1};
}

void Loader::error(const toml::source_region& region, std::string message, std::string hint) {
  policy.errors.push_back({at(region), std::move(message), std::move(hint), rule});
}

void Loader::warn(const toml::source_region& region, std::string message, std::string hint) {
  if (with_tests == WithTests::no) return;
  policy.value_warnings.push_back({at(region), std::move(message), std::move(hint), rule});
}

void Loader::unknown(const toml::source_region& region, std::string_view what,
                     std::string_view word, std::span<const std::string> known) {
  constexpr std::size_t most_listed = 20;
  constexpr std::size_t longest_shown = 80;
  std::string hint;
  if (policy.errors.size() < most_suggestions) {
    if (const auto meant = nearest(word, known)) hint = fmt::format("Did you mean \"{}\"?", *meant);
  }
  if (hint.empty() && !known.empty() && known.size() <= most_listed) {
    hint = fmt::format("Use {}.", either_of(known));
  }
  error(region, fmt::format("unknown {} \"{}\"", what, shortened(word, longest_shown)), hint);
}

void Loader::check_keys(const toml::table& table, std::span<const std::string_view> known) {
  for (const auto& [key, node] : table) {
    if (std::find(known.begin(), known.end(), key.str()) == known.end()) {
      unknown(key.source(), "key", key.str(), List(known.begin(), known.end()));
    }
  }
}

const Fact* Loader::fact(std::string_view name, const toml::source_region& region) {
  if (const auto known = facts.find(name); known != facts.end()) return &known->second;
  auto found = find_fact(policy, name);
  if (!found) {
    Diagnostic cause = unknown_fact(policy, name);
    error(region, std::move(cause.message), std::move(cause.hint));
    return nullptr;
  }
  found->number = policy.facts.size();
  policy.facts.push_back(*found);
  return &facts.emplace(name, *std::move(found)).first->second;
}

std::optional<std::string> Loader::text(const toml::node& node, std::string_view name) {
  if (const auto* string = node.as_string()) return string->get();
  error(node.source(), fmt::format("{} must be a string", name), "Put it in double quotes.");
  return std::nullopt;
}

std::optional<List> Loader::texts(const toml::node& node, std::string_view name) {
  List list;
  for (const toml::node* element : one_or_many(node)) {
    if (!element->is_string()) {
      error(element->source(), fmt::format("{} must be a list of strings", name));
      return std::nullopt;
    }
    list.push_back(element->as_string()->get());
  }
  return list;
}

const toml::table* Loader::table(const toml::node& node, std::string_view name) {
  if (!node.is_table()) {
    error(node.source(), fmt::format("{} must be a table", name),
          fmt::format("Write {}.NAME = VALUE.", name));
  }
  return node.as_table();
}

const toml::table* Loader::table_at(const toml::table& parent, std::string_view key) {
  const toml::node* node = parent.get(key);
  return node != nullptr ? table(*node, key) : nullptr;
}

std::optional<std::string> Loader::path(const toml::node& node, std::string_view name) {
  auto named = text(node, name);
  if (named && !named->starts_with('/')) named->insert(0, file->path, 0, file->path.rfind('/') + 1);
  return named;
}

std::shared_ptr<const ReferencedFile> Loader::referenced_file(const toml::node& node,
                                                              std::string_view name, FileUse use) {
  auto named = path(node, name);
  if (!named) return nullptr;
  for (const auto& known : policy.referenced_files) {
    if (known->path() == *named && known->use() == use) return known;
  }
  return policy.referenced_files.emplace_back(
      std::make_shared<ReferencedFile>(*std::move(named), at(node.source()), read, use));
}

std::vector<Member> members_of(const toml::table& table) {
  std::vector<std::pair<const toml::key*, const toml::node*>> sorted;
  for (const auto& [key, node] : table) sorted.emplace_back(&key, &node);
  std::sort(sorted.begin(), sorted.end(), [](const auto& one, const auto& other) {
    return one.first->source().begin < other.first->source().begin;
  });
  std::vector<Member> members;
  members.reserve(sorted.size());
  for (const auto& [key, node] : sorted) members.push_back({*key, *node});
  return members;
}

std::vector<const toml::node*> one_or_many(const toml::node& node) {
  const auto* array = node.as_array();
  if (array == nullptr) return {&node};
  std::vector<const toml::node*> nodes;
  for (const toml::node& element : *array) nodes.push_back(&element);
  return nodes;
}

}  // namespace spolicy
