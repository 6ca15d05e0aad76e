// Logic with a third value, "not yet known".
//
// A rule is first judged on what is at hand. Only if that leaves it open is the cheapest missing
// piece fetched, so nothing is looked up, and no fault counts, unless the outcome depends on it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "spank/policy/model/diagnostic.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// Why something is not known.
struct Gap {
  // Cheapest to close first. The last two cannot be closed.
  enum class Kind : std::uint8_t { lua, local_lookup, controller_lookup, fault, unknown };
  Kind kind = Kind::unknown;
  Question question = Question::user;
  std::string key;
  Diagnostic fault;
};
using GapPtr = std::shared_ptr<const Gap>;

inline GapPtr gap_of(Gap::Kind kind) { return std::make_shared<Gap>(Gap{.kind = kind}); }
inline GapPtr gap_of(Diagnostic fault) {
  return std::make_shared<Gap>(Gap{.kind = Gap::Kind::fault, .fault = std::move(fault)});
}

// The value means nothing if there is a gap.
template <class Held>
struct Known {
  Held value{};
  GapPtr gap;
};

using MaybeBool = Known<bool>;
using MaybeValue = Known<std::optional<Value>>;

inline bool is_true(const MaybeBool& truth) { return !truth.gap && truth.value; }
inline bool is_false(const MaybeBool& truth) { return !truth.gap && !truth.value; }

inline MaybeBool negated(MaybeBool truth) { return {!truth.value, std::move(truth.gap)}; }

inline MaybeBool both(MaybeBool left, MaybeBool right) {
  if (is_false(left) || is_true(right)) return left;
  if (!left.gap || !right.gap) return right;
  return right.gap->kind < left.gap->kind ? std::move(right) : std::move(left);
}

inline MaybeBool either(MaybeBool left, MaybeBool right) {
  return negated(both(negated(std::move(left)), negated(std::move(right))));
}

template <class Items, class Test>
MaybeBool true_of_all(const Items& items, const Test& test) {
  MaybeBool result{true};
  for (const auto& item : items) {
    result = both(std::move(result), test(item));
    if (is_false(result)) break;
  }
  return result;
}

template <class Items, class Test>
MaybeBool true_of_any(const Items& items, const Test& test) {
  return negated(true_of_all(items, [&test](const auto& item) { return negated(test(item)); }));
}

}  // namespace spolicy
