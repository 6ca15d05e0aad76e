#include "spank/policy/facts/site_facts.hpp"

#include <fmt/core.h>

#include "spank/policy/model/printable.hpp"
#include "spank/policy/tables/keys.hpp"
#include "spank/policy/tables/lookup.hpp"

namespace spolicy {
namespace {

MaybeValue read_column(Job& job, const Table& table, std::size_t column) try {
  JobKeys keys;
  for (const Fact& key : table.keys) {
    const auto [value, unknown] = job.compute(key);
    if (unknown != nullptr) return {std::nullopt, unknown};
    keys.push_back(job_keys(key, value));
  }
  const Cells* row = find_row(job.evaluation.cache().rows_for(table, keys), keys);
  return {row != nullptr ? row->at(column) : std::nullopt};
} catch (const RuleFault& fault) {
  return {std::nullopt, job.evaluation.fault(fault.diagnostic)};
}

// Nothing if what Lua gave is not of the type. It gives unlimited Minutes for math.huge.
std::optional<Value> converted(const Value& given, Type type) {
  if (type == Type::flag) return given != Value(false);
  if (const auto* text = std::get_if<std::string>(&given)) return parse_value(type, *text);
  if (std::holds_alternative<List>(given)) return given;
  if (given == Value(Minutes::everything())) {
    if (type == Type::count) return unlimited_count;
    return has_order(type) ? parse_value(type, "unlimited") : std::nullopt;
  }
  const auto* number = std::get_if<Count>(&given);
  if (number == nullptr) return std::nullopt;
  if (type == Type::time && *number >= 0) return Minutes::of(*number);
  if (type == Type::size && *number >= 0) return Mebibytes::of(*number);
  return has_order(type) && type != Type::count ? std::nullopt : parse_value(type, to_text(given));
}

MaybeValue read_derived(Job& job, const SiteFact& fact, const LuaExpression& expression) {
  constexpr std::size_t longest_shown = 80;
  const Type type = fact.row.type;
  const auto [given, unknown] = job.evaluation.run_lua(job, expression);
  // `a and b` is false where Lua means that there is no value.
  if (unknown != nullptr || !given || (given == Value(false) && type != Type::flag)) {
    return {std::nullopt, unknown};
  }
  if (auto value = converted(*given, type)) return {std::move(value)};
  return {std::nullopt,
          job.evaluation.fault({.where = expression.where,
                                .message = fmt::format("{} takes {}, and its Lua gave \"{}\"",
                                                       fact.name, describe_type(type),
                                                       shortened(to_text(*given), longest_shown)),
                                .blame = Blame::job})};
}

}  // namespace

MaybeValue read_site_fact(Job& job, const SiteFact& fact) {
  if (fact.table != nullptr) return read_column(job, *fact.table, fact.column);
  if (fact.lua) return read_derived(job, fact, *fact.lua);
  return {std::nullopt, job.evaluation.fault({})};  // The cause is among the policy's errors.
}

}  // namespace spolicy
