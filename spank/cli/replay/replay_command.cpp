// `spolicy replay`: reads its flags, and prints the result.
#include <fmt/core.h>

#include <utility>

#include "parser/values/text.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cli/replay/replay.hpp"
#include "spank/cli/sacct/job_files.hpp"

namespace spolicy {
namespace {

ReplaySetup replay_setup(const Arguments& arguments) {
  ReplaySetup setup;
  Policy policy = valid_policy(policy_path(arguments.value("policy")), setup.cache);
  if (arguments.has("look-up")) {
    setup.today =
        std::make_unique<CurrentGroupsAndPartitions>(find_installation().readable_slurm_conf());
  }
  setup.snapshot = use_named_snapshot(arguments, policy);
  if (arguments.has("against")) {
    Policy older = valid_policy(policy_path(arguments.value("against")), setup.older_cache);
    if (setup.snapshot) older.settings.snapshot_path = policy.settings.snapshot_path;
    setup.older = std::make_shared<Policy>(std::move(older));
  }
  setup.stated = stated_facts(arguments, policy);
  if (std::exchange(policy.settings.mode, Mode::enforce) != Mode::enforce)
    print_message("note", "the policy is replayed as if its mode were \"enforce\"");
  setup.policy = std::make_shared<Policy>(std::move(policy));
  return setup;
}

std::string submissions_table(std::string heading, const CountsByName& counts) {
  std::vector<Row> rows{{std::move(heading), "Submissions"}};
  for (const auto& [rule, count] : counts) rows.push_back({rule, std::to_string(count)});
  return table_text(std::move(rows));
}

std::string unevaluated_text(const ReplayResult& result) {
  std::string text = submissions_table("Could not judge", result.unjudged);
  if (!text.empty() && !result.missing_facts.empty()) {
    const std::vector facts(result.missing_facts.begin(), result.missing_facts.end());
    text +=
        fmt::format("Not recorded: {}. See --snapshot, --look-up and --fact.\n", join(facts, ", "));
  }
  if (result.undecided > 0) {
    text += fmt::format("That leaves the verdict open for {}.\n",
                        counted(result.undecided, "submission"));
  }
  return text + submissions_table("Fault in rule", result.faulted);
}

std::string changes_text(const VerdictChanges& changes, std::size_t most_users) {
  return fmt::format(
      "\nAgainst the older policy: {} newly rejected, {} newly accepted, {} rewritten "
      "differently{}\n{}{}",
      changes.newly_rejected.total.submissions, changes.newly_accepted.total.submissions,
      changes.rewritten_differently,
      changes.not_compared > 0 ? fmt::format(", {} left open", changes.not_compared) : "",
      rejection_table(changes.newly_rejected, "Newly rejected", most_users),
      rejection_table(changes.newly_accepted, "Newly accepted", most_users));
}

std::string to_text(const ReplayResult& result, std::size_t most_users) {
  std::string text = to_text(result.summary.total) + "\n";
  if (result.skipped > 0) {
    text += fmt::format("Left out: {} for scontrol update, or truncated.\n",
                        counted(result.skipped, "line"));
  }
  text += rule_table(result.summary) + rejection_table(result.summary, "Rejected", most_users) +
          unevaluated_text(result);
  return result.changes ? text + changes_text(*result.changes, most_users) : text;
}

std::string to_json(const ReplayResult& result, const LineCounts& lines) {
  Json json = report_json(result.summary, lines);
  json["open"] = result.undecided;
  json["skipped"] = result.skipped;
  json["unjudged"] = result.unjudged;
  json["faulted"] = result.faulted;
  json["missing_facts"] = result.missing_facts;
  if (const auto& changes = result.changes) {
    json["against"] = {{"newly_rejected", summary_json(changes->newly_rejected)},
                       {"newly_accepted", summary_json(changes->newly_accepted)},
                       {"rewritten_differently", changes->rewritten_differently},
                       {"open", changes->not_compared}};
  }
  return json_line(json);
}

}  // namespace

ExitStatus run_replay(const Arguments& arguments) {
  const std::size_t users = users_to_list(arguments);
  Replay replay(replay_setup(arguments));
  std::vector<SacctJob> batch;
  const LineCounts lines = read_job_files(
      arguments, [&replay](const RepeatedRecord& each) { replay.add(each.record, each.times); },
      [&](const SacctJob& job) {
        batch.push_back(job);
        if (batch.size() < Replay::jobs_in_batch) return;
        replay.add(batch);
        batch.clear();
      });
  replay.add(batch);
  const ReplayResult& result = replay.result();
  write_output(arguments.has("json") ? to_json(result, lines)
                                     : line_notes(lines) + to_text(result, users));
  const Summary& stopped = result.changes ? result.changes->newly_rejected : result.summary;
  return stopped.total.rejected > 0 ? ExitStatus::failure : ExitStatus::success;
}

}  // namespace spolicy
