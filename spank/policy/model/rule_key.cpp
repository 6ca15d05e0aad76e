#include "spank/policy/model/rule_key.hpp"

#include <string_view>

namespace spolicy {
namespace {

// FNV-1a, with a last step that spreads it over the top six bits.
TextMask bit_of(std::string_view text) {
  constexpr unsigned case_bit = 0x20;
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) {
    hash = (hash ^ (static_cast<unsigned char>(letter) | case_bit)) * 0x100000001b3;
  }
  return TextMask{1} << (hash * 0x9e3779b97f4a7c15 >> 58U);
}

std::optional<RuleKey> key_of_entry(const Entry& entry, bool in_when) {
  const auto& [fact, matcher, where] = entry;
  const bool compares_text = (fact.type == Type::text || fact.type == Type::list) &&
                             fact.traits.comparison != Comparison::host_list &&
                             fact.traits.comparison != Comparison::gres_type &&
                             !fact.traits.comma_list;
  // What `changed` holds depends on the entry.
  if (fact.details().allowed == AllowedValues::fact_names) return std::nullopt;
  if (!compares_text || matcher.values.empty() || !matcher.facts.empty() ||
      matcher.has_patterns()) {
    return std::nullopt;
  }
  RuleKey key{fact.number.value(), 0, in_when};
  for (const Value& value : matcher.values) key.values |= text_mask(value);
  return key;
}

}  // namespace

TextMask text_mask(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return bit_of(*text);
  const auto* list = std::get_if<List>(&value);
  if (list == nullptr) return ~TextMask{0};
  TextMask mask = 0;
  for (const std::string& element : *list) mask |= bit_of(element);
  return mask;
}

std::optional<RuleKey> key_of(const Rule& rule) {
  if (rule.when.size() == 1) {
    for (const Entry& entry : rule.when.front().entries) {
      if (const auto key = key_of_entry(entry, true)) return key;
    }
  }
  const bool only_forbids = rule.forbid && clauses_of(rule).size() == 1;
  if (!only_forbids || rule.forbid->lua || rule.forbid->entries.size() != 1) return std::nullopt;
  return key_of_entry(rule.forbid->entries.front(), false);
}

}  // namespace spolicy
