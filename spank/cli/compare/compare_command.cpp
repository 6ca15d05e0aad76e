// `spolicy compare`: reads its flags, and runs the comparison.
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <filesystem>

#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cli/compare/generate.hpp"
#include "spank/cli/compare/summary.hpp"
#include "spank/cli/sacct/job_files.hpp"
#include "spank/host/system/users.hpp"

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

// The modules of the distribution say nothing of this site.
std::string site_source(const std::string& path) {
  return path.starts_with("/usr/share/lua/") ? "" : file_text(path).value_or("");
}

auto unreached_in(const FilterProcess& filter) {
  decltype(ComparisonSummary::unreached) all;
  for (const auto& [path, coverage] : filter.coverage()) {
    for (const auto& [number, text] : unreached_lines(site_source(path), coverage))
      all.emplace_back(fmt::format("{}:{}", path.substr(path.rfind('/') + 1), number), text);
  }
  return all;
}

// Returns false if it stopped at a limit.
bool add_generated_jobs(Tally& tally, const Policy& policy, PolicyCache& cache,
                        UserAndCluster& site, const FilterProcess& filter,
                        const GeneratedJob& plain) {
  if (site.has_accounting() && site.accounts() == nullptr) {
    print_message(
        "note", fmt::format("the user {} has no account on the cluster; --user names another user",
                            plain.user));
  }
  List sources;
  for (const std::string& path : filter.files()) sources.push_back(site_source(path));
  Mentions mentions = mentions_in(sources, policy, cache, filter.is_cli_filter());
  site.add_names(mentions);
  const auto others = filter.is_cli_filter()   ? OtherRequests::steps
                      : filter.takes_updates() ? OtherRequests::updates
                                               : OtherRequests::none;
  return generate_jobs(
      mentions, options_for_conditions(policy), plain, others, [&](const GeneratedJob& job) {
        const auto result = tally.add(site.with_real_hosts(job), 1);
        // CPU time, so that a busy machine gives the same result.
        const auto spent =
            std::chrono::seconds(std::clock() / CLOCKS_PER_SEC) + filter.time_spent();
        return Reach{result && result->is_new, result && result->is_accepted,
                     spent > std::chrono::minutes(1), result ? result->topics : List(),
                     result ? result->treatment : ""};
      });
}

void add_past_jobs(Tally& tally, const Comparer& comparer, Site& site, const GeneratedJob& plain,
                   const Arguments& arguments) {
  const auto add = [&](const std::optional<GeneratedJob>& job, std::size_t times) {
    if (!job || !tally.add(*job, times).has_value()) tally.skipped += times;
  };
  const LineCounts lines = read_job_files(
      arguments,
      [&](const RepeatedRecord& each) { add(generated_job_of(each.record, plain), each.times); },
      [&](const SacctJob& job) {
        add(generated_job_of(job, past_request(job, comparer.extra_options(), site), plain), 1);
      });
  write_error(line_notes(lines));
}

}  // namespace

ExitStatus run_compare(const Arguments& arguments) {
  FilterOptions options = filter_options(arguments);
  PolicyCache cache;
  Policy policy = valid_policy(policy_path(arguments.value("policy")), cache);
  // The filter ran in the controller, which knows each user's defaults.
  policy.settings.look_up_defaults = true;
  policy.settings.mode = Mode::enforce;
  UserAndCluster site(arguments, policy);
  if (!site.has_cluster()) {
    print_message("note",
                  "no cluster is known, so no partition has limits and no user has an account; see "
                  "--snapshot");
  }
  FilterProcess filter(std::move(options), site.setup_for_filter());
  Comparer comparer(policy, cache, site, filter, !arguments.has("without-plugin"));
  Tally tally(comparer);
  tally.add_stopped(filter.stopped_while_loading(), 1);
  const GeneratedJob plain = plain_job(arguments);
  site.select(plain);
  ComparisonSummary summary{tally, plain, filter.lua_version()};
  if (arguments.operands.empty()) {
    comparer.compare(plain);  // A filter may load its settings only when it gets a job.
    summary.was_cut_short = !add_generated_jobs(tally, policy, cache, site, filter, plain);
  } else {
    add_past_jobs(tally, comparer, site.answers(), plain, arguments);
  }
  summary.groups = tally.shortest_differences(plain);
  summary.unreached = unreached_in(filter);
  summary.unfired = comparer.unfired_rules();
  summary.places_for_steps = {comparer.places_for_steps().begin(),
                              comparer.places_for_steps().end()};
  write_output((arguments.has("json") ? comparison_json : comparison_text)(summary));
  return tally.differing > 0 ? ExitStatus::failure : ExitStatus::success;
}

}  // namespace spolicy
