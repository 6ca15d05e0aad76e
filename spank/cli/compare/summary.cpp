#include "spank/cli/compare/summary.hpp"

#include <fmt/core.h>

#include <array>

#include "parser/values/text.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

std::string in_brief(const std::string& text) {
  constexpr std::size_t longest_shown = 300;
  return printable(shortened(text, longest_shown));
}

std::string how_far_to_trust(const ComparisonSummary& summary) {
  List gaps;
  const auto add = [&gaps](std::size_t count, const char* noun, const char* rest) {
    if (count > 0) gaps.push_back(counted(count, noun) + rest);
  };
  add(summary.unreached.size(), "line", " of the filter never ran");
  add(summary.unfired.size(), "rule", " never fired");
  add(summary.tally.open, "submission", " could not be judged");
  add(summary.tally.stopped.size(), "line",
      " of the filter could not run a program or write a file");
  if (!summary.places_for_steps.empty()) gaps.emplace_back("no rule acts on steps");
  if (summary.was_cut_short) gaps.emplace_back("it stopped at its limit of time or of jobs");
  if (gaps.empty()) {
    return "Every line of the filter ran and every rule fired. A difference can still hide behind "
           "a value that no job had.";
  }
  return fmt::format("This comparison is not complete: {}. Check that by hand before you switch.",
                     join(gaps, ", "));
}

std::string text_of_group(const DifferenceGroup& group, const GeneratedJob& plain) {
  const std::size_t could_run = group.count - group.cannot_run;
  const Example& first = group.examples.front();
  std::string text = fmt::format(
      "\n{}{}: {}\n",
      counted(could_run > 0 ? could_run : group.count, first.job.update ? "update" : "submission"),
      group.cannot_run == 0 ? ""
      : could_run == 0      ? " that could not run here"
                            : fmt::format(", and {} that could not run here", group.cannot_run),
      in_brief(first.difference.cause));
  for (const Example& each : group.examples) {
    List where;
    if (each.job.user != plain.user) where.push_back("as " + each.job.user);
    if (each.job.folder != plain.folder) where.push_back("in " + each.job.folder);
    text += fmt::format("  {}{}\n    The filter {}\n    The policy {}\n",
                        printable(command_line_of(each.job)),
                        where.empty() ? "" : "    # " + printable(join(where, ", ")),
                        in_brief(each.difference.filter), in_brief(each.difference.policy));
    if (each.was_stopped)
      text += "    The filter was stopped from something below, which may be why.\n";
  }
  return text;
}

std::string text_of_gaps(const ComparisonSummary& summary) {
  std::string text;
  if (!summary.tally.stopped.empty()) {
    text +=
        "\nThe filter was stopped from these, and went on as if they had worked and printed "
        "nothing:\n";
    for (const auto& [place, group] : summary.tally.stopped)
      text += fmt::format("  {}: {} ({})\n", printable(place), in_brief(group.action),
                          counted(group.count, "time"));
    text += "--allow-side-effects lets it do them.\n";
  }
  if (!summary.places_for_steps.empty()) {
    text += fmt::format(
        "\nThe filter also acts on srun steps inside a job, at {}. No rule acts on steps.\n",
        printable(join(summary.places_for_steps, ", ")));
  }
  if (!summary.unreached.empty()) text += "\nNo job reached these lines of the filter:\n";
  for (const auto& [place, line] : summary.unreached)
    text += fmt::format("  {}  {}\n", printable(place), printable(shortened(line, 70)));
  if (!summary.unfired.empty())
    text += fmt::format("\nThese rules never fired: {}\n", printable(join(summary.unfired, ", ")));
  return text;
}

Json json_of_example(const Example& example) {
  return {{"run", command_line_of(example.job)},
          {"user", example.job.user},
          {"folder", example.job.folder},
          {"filter", example.difference.filter},
          {"policy", example.difference.policy}};
}

}  // namespace

std::string comparison_text(const ComparisonSummary& summary) {
  const Tally& tally = summary.tally;
  std::string text = fmt::format(
      "{}{} in Lua {}: {}\n", counted(tally.submissions, "submission"),
      tally.updates > 0 ? " and " + counted(tally.updates, "update") : "", summary.lua_version,
      tally.differing == 0 ? "no difference"
                           : fmt::format("{} differ, by {}", tally.differing,
                                         counted(summary.groups.size(), "cause")));
  if (tally.cannot_run > 0)
    text += fmt::format("Of those, {} could not run on this cluster anyway.\n", tally.cannot_run);
  if (tally.open > 0)
    text += fmt::format(
        "Left open: {}, since a rule could not be judged. See --snapshot, --user and --fact.\n",
        tally.open);
  if (tally.skipped > 0)
    text += fmt::format("Left out: {}, as heterogeneous, an update, or not valid in this Slurm.\n",
                        tally.skipped);
  for (const DifferenceGroup& group : summary.groups) text += text_of_group(group, summary.plain);
  return fmt::format("{}{}\n{}\n", text, text_of_gaps(summary), how_far_to_trust(summary));
}

std::string comparison_json(const ComparisonSummary& summary) {
  constexpr std::array kinds{"filter_fails", "filter_refuses", "policy_refuses", "job_differs"};
  const Tally& tally = summary.tally;
  Json json{{"submissions", tally.submissions},
            {"updates", tally.updates},
            {"differing", tally.differing},
            {"cannot_run", tally.cannot_run},
            {"open", tally.open},
            {"skipped", tally.skipped},
            {"lua_version", summary.lua_version},
            {"differences", Json::array()},
            {"stopped", Json::array()},
            {"unreached", Json::array()},
            {"unfired", summary.unfired},
            {"steps", summary.places_for_steps},
            {"trust", how_far_to_trust(summary)}};
  for (const auto& [examples, count, cannot_run] : summary.groups) {
    const Difference& difference = examples.front().difference;
    Json& group = json["differences"].emplace_back(json_of_example(examples.front()));
    group.update({{"kind", kinds.at(static_cast<std::size_t>(difference.kind))},
                  {"cause", difference.cause},
                  {"count", count},
                  {"cannot_run", cannot_run}});
    for (const Example& each : examples) group["examples"].push_back(json_of_example(each));
  }
  for (const auto& [place, group] : tally.stopped)
    json["stopped"].push_back({{"place", place}, {"action", group.action}, {"count", group.count}});
  for (const auto& [place, line] : summary.unreached) json["unreached"].push_back(place);
  return json_line(json);
}

}  // namespace spolicy
