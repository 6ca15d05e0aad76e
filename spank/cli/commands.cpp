#include "spank/cli/commands.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>
#include <filesystem>

#include "parser/values/text.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

const Flag json_flag{"json", "", "print one JSON object"};
const Flag policy_flag{"policy", "PATH", "the policy's file or folder, if not the installed one"};
const Flag fact_flag{"fact", "NAME=VALUE", "state a fact that comes from outside the job"};
const Flag snapshot_flag{"snapshot", "PATH", "take the cluster from this snapshot"};
const Flag gate_flag{"gate", "GATE", "read only the lines of the plugin, or of the controller"};
const Flag top_flag{"top", "N", "list this many users (default 20)"};
const Flag dry_run_flag{"dry-run", "", "check it, and only say what would change"};

const std::vector<Subcommand> subcommand_table{
    {"why",
     "Say why jobs have not started, and what the site changed in them",
     Operands::any,
     "[JOBID...]",
     {{"all", "", "list the whole queue by cause"}, json_flag},
     "spolicy why 4711",
     run_why},
    {"check",
     "Validate a policy and run its [[test]] cases",
     Operands::at_most_one,
     "[POLICY]",
     {{"controller", "", "also list the rules that slurmctld cannot enforce"},
      {"strict", "", "fail on a warning too"},
      {"as", "PATH", "check the file as it would be read there"},
      snapshot_flag,
      json_flag},
     "spolicy check new-policy.toml",
     run_check},
    {"explain",
     "Show what the plugin would see in a submission, and do with it",
     Operands::command_line,
     "-- sbatch|salloc|srun ARGUMENTS...",
     {policy_flag,
      {"user", "NAME", "judge it as this user's job"},
      fact_flag,
      snapshot_flag,
      {"all-facts", "", "list every fact, also those that cost a look-up"},
      {"offline", "", "never ask the controller"},
      {"on-error", "ACTION", "allow or reject, if not as plugstack.conf says"},
      {"plugin-option", "NAME", "another SPANK plugin's option; NAME= if it takes a value"},
      json_flag},
     "spolicy explain --policy new-policy.toml -- sbatch -p gpu job.sh",
     run_explain},
    {"replay",
     "Run past jobs, from sacct or audit lines, through a policy",
     Operands::some,
     "FILE...",
     {policy_flag,
      {"against", "PATH", "also show what changes from this older policy"},
      fact_flag,
      snapshot_flag,
      {"look-up", "", "where a line lacks them, use today's groups and partitions"},
      gate_flag,
      top_flag,
      json_flag},
     "spolicy replay --policy new.toml --against old.toml /var/log/syslog",
     run_replay},
    {"compare",
     "Run a Lua filter beside a policy, and show where they differ",
     Operands::any,
     "--lua FILE [FILE...]",
     {{"lua", "FILE", "the job_submit.lua or cli_filter.lua to run"},
      policy_flag,
      {"without-plugin", "", "compare the controller's gate alone, as for jobs from REST"},
      snapshot_flag,
      {"offline", "", "never ask the controller"},
      {"user", "NAME", "generate this user's jobs"},
      fact_flag,
      {"lua-version", "VERSION", "5.1, 5.2, 5.3 or 5.4, if not the one that slurmctld uses"},
      {"allow-side-effects", "", "let the filter run programs and write files"},
      gate_flag,
      json_flag},
     "spolicy compare --lua /etc/slurm/job_submit.lua --policy new.toml",
     run_compare},
    {"rules",
     "Write the rules for the site's user guide",
     Operands::at_most_one,
     "[POLICY]",
     {{"format", "FORMAT", "text (the default), markdown or html"},
      {"private", "", "also show exemptions, users' names, list files and every table"},
      snapshot_flag,
      json_flag},
     "spolicy rules --format html > rules.html",
     run_rules},
    {"schema",
     "Write a JSON Schema of the policy format, for an editor",
     Operands::at_most_one,
     "[POLICY]",
     {json_flag},
     "spolicy schema > site-policy.schema.json",
     run_schema},
    {"report",
     "Summarise audit lines, or list the decisions on one user or by one rule",
     Operands::some,
     "FILE...",
     {{"user", "NAME", "list the decisions on this user's jobs"},
      {"rule", "NAME", "list the decisions in which this rule acted"},
      gate_flag,
      top_flag,
      json_flag},
     "journalctl -t site-policy | spolicy report -",
     run_report},
    {"install",
     "Check a policy, put it in place atomically, and keep the one before",
     Operands::one,
     "NEW",
     {{"to", "PATH", "where to put it, if not where the plugin reads it"}, dry_run_flag, json_flag},
     "spolicy install new-policy.toml",
     run_install},
    {"enable",
     "Turn the plugin on, or the controller's gate",
     Operands::none,
     "",
     {{"controller", "", "turn on the gate in slurmctld, in place of the plugin"},
      {"policy", "PATH", "read the policy there, if not beside slurm.conf"},
      dry_run_flag,
      json_flag},
     "spolicy enable --dry-run",
     run_enable},
    {"disable",
     "Turn the plugin off, or the controller's gate",
     Operands::none,
     "",
     {{"controller", "", "turn off the gate in slurmctld, in place of the plugin"},
      {"before-removal", "", "turn off this build alone, beside every slurm.conf it knows"},
      dry_run_flag,
      json_flag},
     "spolicy disable",
     run_disable},
    {"snapshot",
     "Write the cluster's partitions, nodes and accounts to a file, for submissions to read",
     Operands::none,
     "",
     {{"to", "PATH", "where to write it, if not where the installed policy says"},
      {"accounts", "", "put in the users' accounts, although PrivateData hides them"},
      {"private", "", "the same for nodes, partitions and reservations"},
      json_flag},
     "spolicy snapshot --to cluster.snapshot",
     run_snapshot},
    {"doctor",
     "Check the installation on this host, and say how to mend it",
     Operands::none,
     "",
     {json_flag},
     "SLURM_CONF=/etc/slurm/slurm.conf spolicy doctor",
     run_doctor},
};

std::string overview() {
  std::string text = "Usage: spolicy COMMAND [FLAGS] [ARGUMENTS]\n\n";
  for (const auto& command : all_subcommands()) {
    text += fmt::format("  {:<9} {}\n", command.name, command.summary);
  }
  return text +
         "\n  --help    Show this text; after a command, its flags and an example\n"
         "  --version Show the version, and the Slurm release that it was built for\n"
         "\nExit status: 0 accepted or sound, 1 rejected or unsound, 2 could not run.\n";
}

const Subcommand& subcommand_named(const std::string& name) {
  std::vector<std::string> names;
  for (const auto& command : all_subcommands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  const auto meant = nearest(name, names);
  throw CannotRun(fmt::format(R"(there is no command "{}". Try "spolicy {}".)", name,
                              meant.value_or("--help")));
}

ExitStatus dispatch(std::span<const std::string> words) {
  if (words.empty()) {
    write_error(overview());
    return ExitStatus::could_not_run;
  }
  if (words[0] == "--help" || words[0] == "help" || words[0] == "-h") {
    write_output(overview());
  } else if (words[0] == "--version" || words[0] == "-V") {
    write_output(fmt::format("spolicy {} for Slurm {}\n", product_version, to_text(built_for)));
  } else {
    const Subcommand& command = subcommand_named(words[0]);
    const Arguments arguments = parse_arguments(command, words.subspan(1));
    if (!arguments.has("help")) return command.run(arguments);
    write_output(help_text(command));
  }
  return ExitStatus::success;
}

}  // namespace

std::span<const Subcommand> all_subcommands() { return subcommand_table; }

ExitStatus run_spolicy(std::span<const std::string> words) {
  try {
    const ExitStatus status = dispatch(words);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw CannotRun(fmt::format("cannot write the result: {}", std::strerror(errno)));
    }
    return status;
  } catch (const std::filesystem::filesystem_error& error) {
    print_message("error", fmt::format("cannot use \"{}\": {}", error.path1().string(),
                                       error.code().message()));
    return ExitStatus::could_not_run;
  } catch (const std::exception& error) {
    print_message("error", error.what());
    return ExitStatus::could_not_run;
  }
}

}  // namespace spolicy
