// A loaded policy.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/read.hpp"
#include "spank/policy/model/diagnostic.hpp"
#include "spank/policy/model/fact.hpp"
#include "spank/policy/model/rule.hpp"

namespace spolicy {

enum class Mode : std::uint8_t { enforce, audit, off };
enum class Notices : std::uint8_t { automatic, always, never };

// The [site] table.
struct SiteSettings {
  std::optional<std::string> help_url;
  Mode mode = Mode::enforce;
  Notices notices = Notices::automatic;
  bool audit = false;
  std::optional<std::string> default_partition;
  std::vector<std::string> foreign_options;  // Without dashes.
  std::shared_ptr<const ReferencedFile> lua;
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
  std::vector<Entry> gets;
  Location where;
};

struct Policy {
  SiteSettings settings;
  std::vector<SiteOption> options;
  std::vector<Rule> rules;  // The sound ones, and exemptions marked as broken.
  std::vector<TestCase> tests;
  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> doubtful_values;  // Noted while loading with the tests; see doubts().
  // False if a file could not be read or is not TOML, so that [option] tables may be missing.
  bool complete = true;
  // The list files and the Lua file. Each is read when a rule first needs it, and then kept.
  std::vector<std::shared_ptr<const ReferencedFile>> referenced_files;
};

// None for a site option's `match`, which is judged as a rule but is none of the policy's.
std::optional<std::size_t> index_of(const Policy& policy, const Rule& rule);

std::optional<Fact> find_fact(const Policy& policy, std::string_view name);
// Every name that find_fact knows, but for the members of families.
std::vector<std::string> fact_names(const Policy& policy);
// Past this many errors none suggests a name: each search is a pass over all the names.
inline constexpr std::size_t most_suggestions = 200;
// The error for a name that find_fact does not know, without a location.
Diagnostic unknown_fact(const Policy& policy, std::string_view name);
// By its long name without dashes: "site-project".
const SiteOption* find_site_option(const Policy& policy, std::string_view option);
// The --site-* options, with --site-rules and --site-check, for the parser.
std::vector<ExtraOption> site_options(const Policy& policy);
// Each [option] table's `match`, as a check.
std::vector<Rule> checks_of_site_options(const Policy& policy);
// What the job sees in SITE_NAME: the value given, "1" for a flag, or the default.
std::optional<std::string> site_option_value(const SiteOption& option, const Component& component);
// "SITE_COST_CENTRE" for the option "cost-centre".
std::string site_variable(std::string_view name);

}  // namespace spolicy
