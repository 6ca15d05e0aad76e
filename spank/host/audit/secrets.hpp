// Keeps a user's script, arguments and environment out of the system's log.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "spank/host/audit/record.hpp"
#include "spank/policy/facts/policy_cache.hpp"

namespace spolicy {

using OptionNames = std::set<std::string, std::less<>>;

// Whether the fact is one of these options, or is computed from one.
bool rests_on(const Fact& fact, const OptionNames& options);

// Follows secret text through one decision: into the options that rewrites fill from it, and from
// those into other facts and into messages.
class Secrets {
 public:
  Secrets(const Policy& policy, PolicyCache& cache, const Decision& decision);

  void remove_from(Record& record) const;
  // A fault's message may quote what the rule was reading.
  [[nodiscard]] Diagnostic without_secrets(Diagnostic fault) const;

 private:
  [[nodiscard]] bool is_secret(const Fact& fact) const;
  [[nodiscard]] bool holds_secret(std::string_view option) const;
  [[nodiscard]] bool fills_secret(const Template& text) const;
  [[nodiscard]] bool has_secret(const std::vector<const Fact*>& facts) const;
  [[nodiscard]] bool mentions_secret(const LuaExpression& lua) const;
  [[nodiscard]] bool reads_secret(const LuaExpression& lua) const;
  [[nodiscard]] bool writes_secret(const Edit& edit) const;
  [[nodiscard]] bool may_quote_secret(const Rule& rule) const;

  const Policy& policy_;
  PolicyCache& cache_;
  OptionNames options_;  // Those that a rewrite may have filled from a secret.
};

}  // namespace spolicy
