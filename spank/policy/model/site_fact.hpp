// A fact that a policy defines: a column of one of its tables, or a [fact.NAME].
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "spank/policy/model/rule.hpp"
#include "spank/policy/model/table.hpp"

namespace spolicy {

struct SiteFact {
  SiteFact(std::string its_name, Type type, Location its_place);
  SiteFact(const SiteFact&) = delete;
  SiteFact& operator=(const SiteFact&) = delete;

  // `row` points into these three.
  std::string name;
  std::string meaning;
  std::string options;
  FactRow row;
  Location where;

  // If it has neither a table nor Lua, its definition has an error.
  const Table* table = nullptr;
  std::size_t column = 0;
  std::optional<LuaExpression> lua;
};

// The facts that it is worked out from directly.
std::vector<const Fact*> inputs_of(const SiteFact& fact);

// Adds the facts that the site's facts among them are worked out from, directly or not.
std::vector<const Fact*> with_inputs(std::vector<const Fact*> facts);

// The names on a path that leads from the fact back to itself. Empty if there is none.
List cycle_through(const SiteFact& fact);

}  // namespace spolicy
