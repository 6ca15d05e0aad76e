// The keys of each table of a policy, with what `spolicy schema` says of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace spolicy::keys {

struct Key {
  std::string_view table;
  std::string_view name;
  std::string_view shape;  // A JSON Schema, or the name of one of the schema's definitions.
  std::string_view description;
};

inline constexpr auto all = std::to_array<Key>({
    {"top", "version", R"({"const":1})", "The version of the policy format."},
    {"top", "site", "site", "Settings for the whole policy."},
    {"top", "option", "options", "A --site-NAME option that sbatch, salloc and srun accept."},
    {"top", "table", "tables",
     "A table of values by partition, account or any other fact. Its columns are facts."},
    {"top", "fact", "facts", "A fact that the site works out from others, in Lua."},
    {"top", "rule", "rules", "A check, a rewrite or an exemption."},
    {"top", "test", "tests", "A command line and its expected result, which spolicy check runs."},
    {"site", "help_url", "text", "A page that each refusal points to."},
    {"site", "mode", R"({"enum":["enforce","audit","off"]})",
     "audit only records what the rules would do, and off runs none."},
    {"site", "notices", R"({"enum":["auto","always","never"]})",
     "Whether an accepted job is shown warnings and notes."},
    {"site", "audit", "flag", "Send a line to syslog for every submission."},
    {"site", "default_partition", "text",
     "The cluster's default partition. Stating it saves a request to the controller."},
    {"site", "foreign_options", "texts",
     "The long options of other SPANK plugins that rules read."},
    {"site", "lua", "texts", "Lua files whose functions and tables the rules' expressions use."},
    {"site", "snapshot", "text", "The file that spolicy snapshot writes, relative to the policy."},
    {"site", "snapshot_max_age", "value", "An older snapshot is not used. The default is one day."},
    {"site", "snapshot_shows_private", "flag",
     "Put in the snapshot the nodes, partitions and reservations that PrivateData hides."},
    {"site", "explain_refusals", "flag",
     "Say why Slurm itself refused a job. The default is true."},
    {"site", "look_up_defaults", "flag",
     "Give account and qos the user's default in the commands too. The default is true."},
    {"site", "rewrite_in_controller", "flag",
     "Let the controller's gate rewrite jobs too, such as those from slurmrestd. The default is "
     "true."},
    {"table", "key", "texts", "The fact, or up to four facts, by which a row is found."},
    {"table", "columns", "columns", "The name and type of each column."},
    {"table", "rows", R"({"type":"object"})",
     "The rows by their key. The row * is for any other key."},
    {"table", "file", "text", "A CSV file in place of rows, relative to the policy."},
    {"fact", "type", "type", "The type of the fact's value."},
    {"fact", "lua", "text", "An expression, such as job.cpus * 2. nil makes the fact absent."},
    {"fact", "help", "text", "How messages name the fact."},
    {"option", "help", "text", "The text that --help shows."},
    {"option", "value", "text",
     "The name of the option's value in --help. Without it, the option is a flag."},
    {"option", "match", "matcher", "The values that are allowed."},
    {"option", "default", "value", "The value for a job that does not give the option."},
    {"rule", "name", "text", "Unique. It appears in every message and record."},
    {"rule", "when", "clauses",
     "The rule applies only if this holds. An array holds if any of its tables does."},
    {"rule", "unless", "clauses", "The rule does not apply if this holds."},
    {"rule", "require", "clauses", "Each entry must hold."},
    {"rule", "limit", "clause", "Each entry must hold, but an absent fact passes."},
    {"rule", "forbid", "clause", "No entry may hold."},
    {"rule", "lint", "lints", "Look for common mistakes: true, or a list of lints."},
    {"rule", "unset", "texts", "Options, or variables as env.NAME, to drop."},
    {"rule", "set", "edits", "Set options or variables, whatever the user gave."},
    {"rule", "default", "edits", "Set options or variables that the user did not give."},
    {"rule", "cap", "edits", "Lower options that are above this value."},
    {"rule", "add", "edits", "Put an element into a list option, such as --constraint."},
    {"rule", "exempt", R"({"type":["boolean","string","array"]})",
     "Lift every check (true), or the named rules, for the jobs that this rule applies to."},
    {"rule", "level", R"({"enum":["reject","warn","note","audit"]})",
     "What a failing check does. The default is reject."},
    {"rule", "must_hold", "flag",
     "Refuse a job for which this rule cannot be judged, and fail if a user can get round it."},
    {"rule", "message", "text", "The problem, in your words. It may hold {fact}."},
    {"rule", "hint", "text", "The fix, in your words. It may hold {fact}."},
    {"rule", "help", "text", "One sentence for --site-rules and spolicy rules."},
    {"matcher", "min", "value", "The least value that matches, or a {fact}."},
    {"matcher", "max", "value", "The greatest value that matches, or a {fact}."},
    {"matcher", "above", "value", "Only a greater value matches."},
    {"matcher", "below", "value", "Only a smaller value matches."},
    {"matcher", "glob", "texts", "Shell patterns, of which one must match."},
    {"matcher", "regex", "texts", "Regular expressions, of which one must match the whole value."},
    {"matcher", "file", "text", "A file that lists the values that match, one on each line."},
    {"operand", "lua", "text", "An expression that gives the value."},
    {"operand", "first_fit", "texts",
     "The first of these partitions or QOS that can take the job."},
    {"test", "run", "text", "The command line, such as: sbatch -t 60 job.sh"},
    {"test", "script", "text", "The text of its batch script."},
    {"test", "update", "text", "What scontrol update then changes, as options of sbatch."},
    {"test", "facts", R"({"type":"object"})",
     "Facts from outside the job, such as user or groups."},
    {"test", "rejected_by", "texts", "The rules that must refuse the job, and no others."},
    {"test", "warned_by", "texts", "The rules that must warn of it, and no others."},
    {"test", "says", "texts", "Texts that must each be in a message or hint."},
    {"test", "gets", "clause", "Facts that must hold after the rewrites."},
});

// The loader uses only these lists of names, which are made while compiling. So the descriptions
// stay out of the plugin, which every submission loads.
consteval auto names_in(auto table) {
  constexpr auto count = std::ranges::count(all, std::string_view(table()), &Key::table);
  std::array<std::string_view, static_cast<std::size_t>(count)> names;
  std::size_t at = 0;
  for (const Key& key : all) {
    if (key.table == table()) names.at(at++) = key.name;
  }
  return names;
}

inline constexpr auto top = names_in([] { return "top"; });
inline constexpr auto site = names_in([] { return "site"; });
inline constexpr auto table = names_in([] { return "table"; });
inline constexpr auto fact = names_in([] { return "fact"; });
inline constexpr auto option = names_in([] { return "option"; });
inline constexpr auto rule = names_in([] { return "rule"; });
inline constexpr auto matcher = names_in([] { return "matcher"; });
inline constexpr auto operand = names_in([] { return "operand"; });
inline constexpr auto test = names_in([] { return "test"; });

}  // namespace spolicy::keys
