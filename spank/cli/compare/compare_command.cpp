// `spolicy compare`: reads its flags, and prints the differences.
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "parser/values/text.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cli/compare/generate.hpp"
#include "spank/cli/compare/tally.hpp"
#include "spank/cli/sacct/job_files.hpp"
#include "spank/host/system/users.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

FilterOptions filter_options(const Arguments& arguments) {
  const auto path = arguments.value("lua");
  if (!path) throw CannotRun("compare needs --lua FILE; see \"spolicy compare --help\"");
  const auto version = arguments.choice("lua-version", {"5.1", "5.2", "5.3", "5.4"});
  return {*path, version, !arguments.has("allow-side-effects")};
}

// Most filters let root through.
GeneratedJob plain_job(const Arguments& arguments) {
  const auto entry = find_user(getuid());
  const auto* own = getuid() != 0 ? std::get_if<User>(&entry) : nullptr;
  return {.user = arguments.value("user").value_or(own != nullptr ? own->name : "nobody"),
          .folder = std::filesystem::current_path()};
}

List sources_of(const FilterProcess& filter) {
  List sources;
  for (const std::string& path : filter.files()) {
    // The modules of the distribution say nothing of this site.
    if (path.starts_with("/usr/share/lua/")) continue;
    if (auto text = file_text(path)) sources.push_back(*std::move(text));
  }
  return sources;
}

void add_generated_jobs(Tally& tally, Comparer& comparer, const GeneratedJob& plain) {
  UserAndCluster& site = comparer.site;
  // A filter may load its settings only when it gets a job.
  comparer.compare(plain);
  if (site.has_accounting() && site.accounts() == nullptr) {
    print_message("note", fmt::format("{} has no account on the cluster; --user names another user",
                                      plain.user));
  }
  Mentions mentions = mentions_in(sources_of(comparer.filter), comparer.policy, comparer.cache);
  // Slurm refuses a job for a partition that does not exist, whatever a filter says.
  List& partitions = mentions["partition"].names;
  std::erase_if(partitions, [](const std::string& name) {
    return name.find_first_of("/:") != std::string::npos;
  });
  site.name_partitions(partitions);
  partitions = site.partitions();
  if (const UserAccounts* user = mentions.contains("account") ? site.accounts() : nullptr) {
    for (const Association& each : user->associations)
      mentions["account"].names.push_back(each.account);
  }
  const auto try_job = [&tally](const GeneratedJob& job) {
    return tally.add(job, 1).value_or(false);
  };
  if (!generate_jobs(mentions, plain, try_job))
    print_message("note", "the filter is slow, so fewer jobs were generated");
}

void add_past_jobs(Tally& tally, Comparer& comparer, const GeneratedJob& plain,
                   const Arguments& arguments) {
  const auto add = [&](const std::optional<GeneratedJob>& job, std::size_t times) {
    if (!job || !tally.add(*job, times).has_value()) tally.skipped += times;
  };
  const LineCounts lines = read_job_files(
      arguments,
      [&](const RepeatedRecord& each) { add(generated_job_of(each.record, plain), each.times); },
      [&](const SacctJob& job) {
        add(generated_job_of(
                job, past_request(job, comparer.extra_options, comparer.site.answers()), plain),
            1);
      });
  write_error(line_notes(lines));
}

std::string circumstances_of(const DifferenceGroup& group, const GeneratedJob& plain) {
  List parts;
  if (group.job.user != plain.user) parts.push_back("as " + group.job.user);
  if (group.job.folder != plain.folder) parts.push_back("in " + group.job.folder);
  return parts.empty() ? "" : "    # " + join(parts, ", ");
}

std::string result_text(Tally& tally, const GeneratedJob& plain, const std::string& lua_version) {
  constexpr std::size_t longest_shown = 300;
  const auto shown = [](const std::string& text) {
    return printable(shortened(text, longest_shown));
  };
  const auto groups = tally.shortest_differences(plain);
  std::string text = fmt::format(
      "{} in Lua {}: {}\n", counted(tally.submissions, "submission"), lua_version,
      tally.differing == 0
          ? "no difference"
          : fmt::format("{} differ, by {}", tally.differing, counted(groups.size(), "cause")));
  if (tally.open > 0)
    text += fmt::format(
        "Left open: {}, since a rule could not be judged. See --snapshot, --user and --fact.\n",
        tally.open);
  if (tally.skipped > 0)
    text += fmt::format("Left out: {}, as heterogeneous, an update, or not valid in this Slurm.\n",
                        tally.skipped);
  for (const DifferenceGroup& group : groups) {
    const Difference& each = group.difference;
    text += fmt::format("\n{}: {}\n  {}\n    The filter {}\n    The policy {}\n",
                        counted(group.count, "submission"), shown(each.cause),
                        printable(command_line_of(group.job) + circumstances_of(group, plain)),
                        shown(each.filter), shown(each.policy));
    if (group.was_stopped)
      text += "    The filter was stopped from something below, which may be why.\n";
  }
  if (tally.stopped.empty()) return text;
  text +=
      "\nThe filter was stopped from these, and went on as if they had worked and printed "
      "nothing:\n";
  for (const auto& [place, group] : tally.stopped)
    text += fmt::format("  {}: {} ({})\n", printable(place), shown(group.action),
                        counted(group.count, "time"));
  return text + "--allow-side-effects lets it do them.\n";
}

std::string result_json(Tally& tally, const GeneratedJob& plain, const std::string& lua_version) {
  constexpr std::array kinds{"filter_fails", "filter_refuses", "policy_refuses", "job_differs"};
  Json json{{"submissions", tally.submissions},
            {"differing", tally.differing},
            {"open", tally.open},
            {"skipped", tally.skipped},
            {"lua_version", lua_version},
            {"differences", Json::array()},
            {"stopped", Json::array()}};
  for (const auto& [each, job, count, was_stopped] : tally.shortest_differences(plain)) {
    json["differences"].push_back({{"kind", kinds.at(static_cast<std::size_t>(each.kind))},
                                   {"cause", each.cause},
                                   {"count", count},
                                   {"run", command_line_of(job)},
                                   {"user", job.user},
                                   {"folder", job.folder},
                                   {"filter", each.filter},
                                   {"policy", each.policy}});
  }
  for (const auto& [place, group] : tally.stopped)
    json["stopped"].push_back({{"place", place}, {"action", group.action}, {"count", group.count}});
  return json_line(json);
}

}  // namespace

ExitStatus run_compare(const Arguments& arguments) {
  FilterOptions options = filter_options(arguments);
  PolicyCache cache;
  Policy policy = valid_policy(policy_path(arguments.value("policy")), cache);
  // The filter ran in the controller, which knows each user's defaults.
  policy.settings.look_up_defaults = true;
  UserAndCluster site(arguments, policy);
  if (!site.has_cluster()) {
    print_message("note",
                  "no cluster is known, so no partition has limits and no user has an account; see "
                  "--snapshot");
  }
  FilterProcess filter(std::move(options), site.setup_for_filter());
  Comparer comparer{policy, cache, site, filter, plugins_options(policy)};
  Tally tally(comparer);
  tally.add_stopped(filter.stopped_while_loading(), 1);
  const GeneratedJob plain = plain_job(arguments);
  site.select(plain);
  if (arguments.operands.empty()) {
    add_generated_jobs(tally, comparer, plain);
  } else {
    add_past_jobs(tally, comparer, plain, arguments);
  }
  write_output(
      (arguments.has("json") ? result_json : result_text)(tally, plain, filter.lua_version()));
  return tally.differing > 0 ? ExitStatus::failure : ExitStatus::success;
}

}  // namespace spolicy
