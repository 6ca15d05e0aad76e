// A loaded policy. It does not change, so threads can share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/parse_result.hpp"
#include "spank/policy/model/diagnostic.hpp"
#include "spank/policy/model/fact.hpp"
#include "spank/policy/model/rule.hpp"
#include "spank/policy/model/rule_key.hpp"
#include "spank/policy/model/site_fact.hpp"

namespace spolicy {

enum class Mode : std::uint8_t { enforce, audit, off };
enum class Notices : std::uint8_t { automatic, always, never };

struct SnapshotSetting {
  std::string path;
  Minutes max_age = Minutes::everything();
};

// The [site] table.
struct SiteSettings {
  std::optional<std::string> help_url;
  Mode mode = Mode::enforce;
  Notices notices = Notices::automatic;
  bool audit = false;
  std::optional<std::string> default_partition;
  std::vector<std::string> foreign_options;                // Without dashes.
  std::vector<std::shared_ptr<const ReferencedFile>> lua;  // They run in this order.
  std::optional<std::string> snapshot_path;
  Minutes snapshot_max_age = Minutes::of(Count{24} * 60);
  bool snapshot_shows_private = false;
  bool explain_refusals = true;
  bool look_up_defaults = true;
  bool rewrite_in_controller = true;

  [[nodiscard]] std::optional<SnapshotSetting> snapshot() const {
    if (!snapshot_path) return std::nullopt;
    return SnapshotSetting{*snapshot_path, snapshot_max_age};
  }
};

// An [option.NAME] table.
struct SiteOption {
  std::string name;  // "project", for --site-project.
  std::string help;
  std::optional<std::string> value_name;  // None for a flag.
  std::optional<Matcher> match;
  std::optional<std::string> default_value;
  Location where;
};

// A [[test]] table.
struct TestCase {
  std::string run;
  std::optional<std::string> script;
  std::optional<std::string> update;  // What `scontrol update` then changes, as options.
  FactValues facts;
  std::vector<std::string> rejected_by;
  std::optional<std::vector<std::string>> warned_by;
  List says;
  std::vector<Entry> gets;
  Location where;
};

struct Policy {
  SiteSettings settings;
  std::vector<SiteOption> options;
  std::vector<std::shared_ptr<Table>> tables;
  std::map<std::string, std::shared_ptr<SiteFact>, std::less<>> site_facts;  // By name.
  std::vector<Rule> rules;  // Those without errors, and the exemptions that are marked as broken.
  std::vector<TestCase> tests;
  std::vector<Diagnostic> errors;
  // The first of `errors` in each such rule. The rule is left out, and so refuses every job.
  std::vector<Diagnostic> errors_in_rules_that_must_hold;
  // About values that are valid and probably not meant. Only kept when the tests are loaded too.
  std::vector<Diagnostic> value_warnings;
  // False if a file could not be read or is not TOML, so that [option] tables may be missing.
  bool complete = true;
  // The list, table and Lua files. A PolicyCache reads each when a rule first needs it.
  std::vector<std::shared_ptr<const ReferencedFile>> referenced_files;

  // The loader works these out once, so that a decision searches for nothing.
  std::vector<Fact> facts;               // Those that the rules read, by Fact::number.
  std::vector<Rule> site_option_checks;  // Each [option] table's `match`, as a check.
  // Indexes into `rules`. A rule with lints is among the checks only if it requires more.
  std::vector<IndexedRule> checks;
  std::vector<std::size_t> lints;
  std::vector<std::size_t> rewrites;
  std::vector<std::size_t> exemptions;
  std::vector<std::size_t> sorted_by_name;
  std::size_t lua_expression_count = 0;  // See LuaExpression::number.
};

// Fills Rule::index and the policy's lists of indexes.
void index_rules(Policy& policy);
const Rule* find_rule(const Policy& policy, std::string_view name);
// Whether the option is sure to be there when the checks run. Its name is without dashes.
bool is_always_given(const Policy& policy, const std::string& option);
std::vector<const LuaExpression*> lua_expressions(const Policy& policy);
// Whether a Decision under this policy may be recorded, and so must list its facts.
bool may_audit(const Policy& policy);

// By its long name without dashes: "site-project".
const SiteOption* find_site_option(const Policy& policy, std::string_view option);
// The --site-* options, with --site-rules and --site-check, for the parser.
std::vector<ExtraOption> site_options(const Policy& policy);
// What the job sees in SITE_NAME: the value given, "1" for a flag, or the default.
std::optional<std::string> site_option_value(const SiteOption& option, const Component& component);
// "SITE_COST_CENTRE" for the option "cost-centre".
std::string site_variable(std::string_view name);
// "job_name" for the option "job-name".
std::string bare_name(std::string_view option);

}  // namespace spolicy
