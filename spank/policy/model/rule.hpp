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
#include "spank/policy/model/diagnostic.hpp"
#include "spank/policy/model/fact.hpp"
#include "spank/policy/model/matcher.hpp"

namespace spolicy {

// `note` is the level of a rewrite's message; a policy cannot ask for it.
enum class Level : std::uint8_t { reject, warn, note, audit };
std::string_view to_text(Level level);

// Text with {fact} in it.
struct Template {
  std::vector<std::variant<std::string, Fact>> pieces;
};

// The facts that an expression can read without naming them, such as in the functions of site.lua.
struct IndirectFacts {
  std::vector<Fact> facts;
  bool may_be_more = false;  // It computes a fact's name, or could not be followed.
};

struct LuaExpression {
  std::string source;
  Location where;
  std::size_t number = 0;   // Among the policy's expressions.
  std::vector<Fact> facts;  // Those that it names as job.NAME or job["NAME"].
  // Empty until find_indirect_facts() is called, which a command does only if it must.
  mutable IndirectFacts indirect;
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

enum class Change : std::uint8_t { set, unset };

// What happens to one option of a job.
struct OptionChange {
  std::string option;  // Without dashes.
  Change change = Change::set;
  std::optional<std::string> value;
  friend bool operator==(const OptionChange&, const OptionChange&) = default;
};

// One entry of a rewrite, such as `default.--time = "1:00:00"`.
struct Edit {
  // In the order that they run within a rule.
  enum class Verb : std::uint8_t { unset, set, set_default, cap, add };
  Verb verb = Verb::set;
  std::string option;  // Without dashes.
  // None for `unset` and for a flag.
  std::variant<std::monostate, Template, LuaExpression> value;
  Location where;
};

struct Rule {
  enum class Kind : std::uint8_t { check, rewrite, exemption };
  std::string name;
  Kind kind = Kind::check;
  Level level = Level::reject;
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
// Whether the exemption covers the rule.
bool lifts(const Rule& exemption, const Rule& rule);
std::vector<const Clause*> clauses_of(const Rule& rule);
// Those that it names, and then its LuaExpression::indirect ones.
std::vector<const Fact*> facts_read(const LuaExpression& expression);
// The facts that decide whether the rule applies and holds. See also LuaExpression::indirect.
std::vector<const Fact*> facts_read(const Rule& rule);

}  // namespace spolicy
