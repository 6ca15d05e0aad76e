// One [[rule]] of a policy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "parser/lints/lints.hpp"
#include "parser/model/option_change.hpp"
#include "spank/policy/model/diagnostic.hpp"
#include "spank/policy/model/fact.hpp"
#include "spank/policy/model/matcher.hpp"

namespace spolicy {

enum class Level : std::uint8_t { reject, warn, note, audit };
std::string_view to_text(Level level);

// Text with {fact} in it.
struct Template {
  std::vector<std::variant<std::string, Fact>> pieces;
};

// The facts that an expression can read without naming them, such as in the functions of site.lua.
struct IndirectFacts {
  std::vector<Fact> facts;
  bool may_be_more = false;  // It may compute a fact's name.
};

struct LuaExpression {
  std::string source;
  Location where;
  std::size_t number = 0;   // Among the policy's expressions.
  std::vector<Fact> facts;  // Those that it names as job.NAME or job["NAME"].
  IndirectFacts indirect;
  bool gives_list = false;  // Otherwise a table only counts as true.
};

// `gpus = { min = 1 }`
struct Entry {
  Fact fact;
  Matcher matcher;
  Location where;
};

// One table of `when`, `unless`, `require`, `limit` or `forbid`.
struct Clause {
  std::vector<Entry> entries;
  std::optional<LuaExpression> lua;
};

// A rewrite's target is an option's name without dashes, or "env.NAME" for a variable of the job.
inline constexpr std::string_view variable_prefix = "env.";
std::optional<std::string_view> variable_named(std::string_view target);
// "--time", "$OMP_NUM_THREADS".
std::string shown_target(std::string_view target);

// The first of these partitions or QOS that takes the job. Each may give a list.
struct FirstFit {
  std::vector<Template> names;
};

// One entry of a rewrite, such as `default.--time = "1:00:00"`.
struct Edit {
  // In the order that they run within a rule.
  enum class Verb : std::uint8_t { unset, set, set_default, cap, add };
  Verb verb = Verb::set;
  std::string option;  // A target: see variable_named(). Under `unset`, a variable's may be a glob.
  // None for `unset` and for a flag.
  std::variant<std::monostate, Template, LuaExpression, FirstFit> value;
  Location where;
};

struct Rule {
  enum class Kind : std::uint8_t { check, rewrite, exemption };
  std::string name;
  Kind kind = Kind::check;
  Level level = Level::reject;
  bool must_hold = false;  // A job for which it cannot be judged is refused.
  Location where;
  // In Policy::rules. None for the check that a site option's `match` becomes.
  std::optional<std::size_t> index;

  std::vector<Clause> when;
  std::vector<Clause> unless;

  std::vector<Clause> require;
  std::optional<Clause> limit;
  std::optional<Clause> forbid;
  std::vector<const Lint*> lints;
  Level lint_level = Level::warn;  // The rule's level, if it states one.
  bool names_lints = false;        // It has a list, and not `lint = true`.

  std::vector<Edit> edits;

  std::vector<std::string> exempts;  // Empty: every check. "*" is every rule.
  bool broken = false;               // An exemption with an error in it.

  std::optional<Template> message;
  std::optional<Template> hint;
  std::optional<std::string> help;  // For --site-rules.
};

inline bool has_requirements(const Rule& rule) {
  return !rule.require.empty() || rule.limit || rule.forbid;
}
// Notes count as warnings. A rule that has nothing but lints refuses only if it states its level.
inline bool gives_only_warnings(const Rule& rule) {
  return rule.level == Level::warn || rule.level == Level::note ||
         (!rule.lints.empty() && !has_requirements(rule) && rule.lint_level != Level::reject);
}
// Whether the exemption covers the rule.
bool lifts(const Rule& exemption, const Rule& rule);
std::vector<const Clause*> clauses_of(const Rule& rule);
// Those that it names, and then its LuaExpression::indirect ones.
std::vector<const Fact*> facts_read(const LuaExpression& expression);
// These give the site's facts together with those that they are worked out from. A rule's are the
// facts that decide whether it applies and holds. See also LuaExpression::indirect.
std::vector<const Fact*> facts_read(const Rule& rule);
std::vector<const Fact*> facts_read(const Template& text);
std::vector<const Fact*> facts_read(const Edit& edit);
std::vector<const Fact*> facts_read_with_edits(const Rule& rule);

// The edit's value, if it is the same for every job.
std::optional<std::string> constant_value(const Edit& edit);

}  // namespace spolicy
