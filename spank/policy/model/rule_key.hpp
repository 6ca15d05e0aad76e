// Most rules of a large policy are for one partition, account or QOS, and so not for this job. A
// key shows that from a few bytes, without reading the rule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "spank/policy/model/rule.hpp"

namespace spolicy {

// One bit for each text in the value, chosen by a hash that ignores case. Two values whose masks
// share no bit have no text in common.
using TextMask = std::uint64_t;
TextMask text_mask(const Value& value);

// From an entry that lists plain values, such as `when.partition = ["a", "b"]`. If the fact has
// none of them, the rule does nothing.
struct RuleKey {
  std::size_t fact;  // Its Fact::number.
  TextMask values;
  bool in_when;  // Otherwise the entry is the rule's `forbid`, which is all that the rule has.
};

struct IndexedRule {
  std::size_t index;  // In Policy::rules.
  std::optional<RuleKey> key;
};

std::optional<RuleKey> key_of(const Rule& rule);

}  // namespace spolicy
