#include "spank/cli/commands.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>

#include "parser/values/text.hpp"
#include "spank/cli/check/check.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cli/compare/compare_command.hpp"
#include "spank/cli/doctor/doctor.hpp"
#include "spank/cli/enable/enable.hpp"
#include "spank/cli/explain.hpp"
#include "spank/cli/install/install.hpp"
#include "spank/cli/replay/replay_command.hpp"
#include "spank/cli/report/report.hpp"
#include "spank/cli/rules/rules_command.hpp"
#include "spank/cli/schema/schema.hpp"
#include "spank/cli/snapshot.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

struct CommonFlags {
  Flag json{"json", "", "print one JSON object"};
  Flag policy{"policy", "PATH", "the policy's file or folder, if not the installed one"};
  Flag fact{"fact", "NAME=VALUE", "state a fact that comes from outside the job"};
  Flag snapshot{"snapshot", "PATH", "take the cluster from this snapshot"};
  Flag gate{"gate", "GATE", "read only the lines of the plugin, or of the controller"};
  Flag top{"top", "N", "list this many users (default 20)"};
};

std::vector<Subcommand> commands_to_try_a_policy() {
  const auto [json, policy, fact, snapshot, gate, top] = CommonFlags();
  return {
      {"check",
       "Validate a policy and run its [[test]] cases",
       Operands::at_most_one,
       "[POLICY]",
       {{"controller", "", "also list the rules that slurmctld cannot enforce"},
        {"strict", "", "fail on a warning too"},
        {"as", "PATH", "check the file as it would be read there"},
        snapshot,
        json},
       "spolicy check new-policy.toml",
       run_check},
      {"explain",
       "Show what the plugin would see in a submission, and do with it",
       Operands::command_line,
       "-- sbatch|salloc|srun ARGUMENTS...",
       {policy,
        {"user", "NAME", "judge it as this user's job"},
        fact,
        snapshot,
        {"all-facts", "", "list every fact, also those that cost a look-up"},
        {"offline", "", "never ask the controller"},
        {"on-error", "ACTION", "allow or reject, if not as plugstack.conf says"},
        {"plugin-option", "NAME", "another SPANK plugin's option; NAME= if it takes a value"},
        json},
       "spolicy explain --policy new-policy.toml -- sbatch -p gpu job.sh",
       run_explain},
      {"replay",
       "Run past jobs, from sacct or audit lines, through a policy",
       Operands::some,
       "FILE...",
       {policy,
        {"against", "PATH", "also show what changes from this older policy"},
        fact,
        snapshot,
        {"look-up", "", "where a line lacks them, use today's groups and partitions"},
        gate,
        top,
        json},
       "spolicy replay --policy new.toml --against old.toml /var/log/syslog",
       run_replay},
      {"compare",
       "Run a job_submit.lua beside a policy, and show where they differ",
       Operands::any,
       "--lua FILE [FILE...]",
       {{"lua", "FILE", "the job_submit.lua to run"},
        policy,
        snapshot,
        {"offline", "", "never ask the controller"},
        {"user", "NAME", "generate this user's jobs"},
        fact,
        {"lua-version", "VERSION", "5.1, 5.2, 5.3 or 5.4, if not the one that slurmctld uses"},
        {"allow-side-effects", "", "let the filter run programs and write files"},
        gate,
        json},
       "spolicy compare --lua /etc/slurm/job_submit.lua --policy new.toml",
       run_compare},
  };
}

std::vector<Subcommand> commands_to_publish() {
  const auto [json, policy, fact, snapshot, gate, top] = CommonFlags();
  return {
      {"rules",
       "Write the rules for the site's user guide",
       Operands::at_most_one,
       "[POLICY]",
       {{"format", "FORMAT", "text (the default), markdown or html"},
        {"private", "", "also show exemptions, users' names, list files and every table"},
        snapshot,
        json},
       "spolicy rules --format html > rules.html",
       run_rules},
      {"schema",
       "Write a JSON Schema of the policy format, for an editor",
       Operands::at_most_one,
       "[POLICY]",
       {json},
       "spolicy schema > site-policy.schema.json",
       run_schema},
      {"report",
       "Summarise audit lines by rule, user and day",
       Operands::some,
       "FILE...",
       {gate, top, json},
       "journalctl -t site-policy | spolicy report -",
       run_report},
  };
}

std::vector<Subcommand> commands_to_set_up_a_host() {
  const Flag json = CommonFlags().json;
  const Flag dry_run{"dry-run", "", "check it, and only say what would change"};
  return {
      {"install",
       "Check a policy, put it in place atomically, and keep the one before",
       Operands::one,
       "NEW",
       {{"to", "PATH", "where to put it, if not where the plugin reads it"}, dry_run, json},
       "spolicy install new-policy.toml",
       run_install},
      {"enable",
       "Turn the plugin on, or the controller's gate",
       Operands::none,
       "",
       {{"controller", "", "turn on the gate in slurmctld, in place of the plugin"},
        {"policy", "PATH", "read the policy there, if not beside slurm.conf"},
        dry_run,
        json},
       "spolicy enable --dry-run",
       run_enable},
      {"disable",
       "Turn the plugin off, or the controller's gate",
       Operands::none,
       "",
       {{"controller", "", "turn off the gate in slurmctld, in place of the plugin"},
        {"before-removal", "", "turn off this build alone, beside every slurm.conf it knows"},
        dry_run,
        json},
       "spolicy disable",
       run_disable},
      {"snapshot",
       "Write the cluster's partitions, nodes and accounts to a file, for submissions to read",
       Operands::none,
       "",
       {{"to", "PATH", "where to write it, if not where the installed policy says"},
        {"accounts", "", "put in the users' accounts, although PrivateData hides them"},
        {"private", "", "the same for nodes, partitions and reservations"},
        json},
       "spolicy snapshot --to cluster.snapshot",
       run_snapshot},
      {"doctor",
       "Check the installation on this host, and say how to mend it",
       Operands::none,
       "",
       {json},
       "SLURM_CONF=/etc/slurm/slurm.conf spolicy doctor",
       run_doctor},
  };
}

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

std::span<const Subcommand> all_subcommands() {
  static const std::vector<Subcommand> table = [] {
    std::vector<Subcommand> all = commands_to_try_a_policy();
    for (const auto& more : {commands_to_publish(), commands_to_set_up_a_host()})
      all.insert(all.end(), more.begin(), more.end());
    return all;
  }();
  return table;
}

ExitStatus run_spolicy(std::span<const std::string> words) {
  try {
    const ExitStatus status = dispatch(words);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw CannotRun(fmt::format("cannot write the result: {}", std::strerror(errno)));
    }
    return status;
  } catch (const std::exception& error) {
    print_message("error", error.what());
    return ExitStatus::could_not_run;
  }
}

}  // namespace spolicy
