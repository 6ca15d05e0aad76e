// Values that may be unknown, and three-valued logic on them.
//
// A rule is first evaluated without any look-up. If its result is then unknown, the cheapest
// missing piece is fetched and the rule is evaluated again. So nothing is looked up, and no failure
// counts, unless the result depends on it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "spank/policy/model/diagnostic.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// Why a value is unknown. The Evaluation owns these.
struct UnknownCause {
  enum class Kind : std::uint8_t {
    lua_deferred,
    lookup_deferred,
    request_deferred,
    fault,
    not_visible,  // This gate cannot find out.
  };
  Kind kind = Kind::not_visible;
  Question question = Question::user;  // What a deferred look-up or request would ask.
  std::string key;
  Diagnostic fault;

  // Of two causes, the one with the lower rank is dealt with first.
  [[nodiscard]] int rank() const {
    switch (kind) {
      case Kind::lua_deferred:
        return 0;
      case Kind::lookup_deferred:
        return 1;
      case Kind::request_deferred:
        return 2;
      case Kind::fault:
        return 3;
      case Kind::not_visible:
        break;
    }
    return 4;
  }
  [[nodiscard]] bool is_fault() const { return kind == Kind::fault; }
};

// `value` means nothing if `unknown` is set.
template <class Held>
struct MaybeKnown {
  Held value{};
  const UnknownCause* unknown = nullptr;
};

using MaybeBool = MaybeKnown<bool>;
// A fact: unknown, absent, or a value.
using MaybeValue = MaybeKnown<std::optional<Value>>;

inline bool is_true(MaybeBool result) { return result.unknown == nullptr && result.value; }
inline bool is_false(MaybeBool result) { return result.unknown == nullptr && !result.value; }

inline MaybeBool negated(MaybeBool result) { return {!result.value, result.unknown}; }

inline MaybeBool both(MaybeBool left, MaybeBool right) {
  if (is_false(left) || is_true(right)) return left;
  if (left.unknown == nullptr || right.unknown == nullptr) return right;
  return right.unknown->rank() < left.unknown->rank() ? right : left;
}

inline MaybeBool either(MaybeBool left, MaybeBool right) {
  return negated(both(negated(left), negated(right)));
}

template <class Items, class Test>
MaybeBool true_of_all(const Items& items, const Test& test) {
  MaybeBool result{true};
  for (const auto& item : items) {
    result = both(result, test(item));
    if (is_false(result)) break;
  }
  return result;
}

template <class Items, class Test>
MaybeBool true_of_any(const Items& items, const Test& test) {
  return negated(true_of_all(items, [&test](const auto& item) { return negated(test(item)); }));
}

}  // namespace spolicy
