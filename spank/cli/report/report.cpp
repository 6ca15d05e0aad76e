// `spolicy report`: summarises audit lines by rule, user and day, or lists single decisions.
#include <functional>
#include <utility>

#include "spank/cli/common/json.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cli/report/decision_list.hpp"
#include "spank/cli/report/job_lines.hpp"
#include "spank/cli/report/summary.hpp"

namespace spolicy {
namespace {

ExitStatus list_decisions(const Arguments& arguments) {
  DecisionList list(arguments.value("user"), arguments.value("rule"));
  const LineCounts lines =
      read_audit_files(arguments, [&list](const RepeatedRecord& each) { list.add(each); });
  Summary summary;
  auto decisions = Json::array();
  for (const RepeatedRecord& each : std::move(list).take()) {
    summary.add(actions_in(each.record), each.times);
    if (arguments.has("json")) {
      decisions.push_back(decision_json(each));
    } else {
      write_output(decision_text(each));
    }
  }
  Json json = report_json(summary, lines);
  json["decisions"] = std::move(decisions);
  write_output(arguments.has("json") ? json_line(json)
                                     : to_text(summary.total) + "\n" + line_notes(lines));
  return ExitStatus::success;
}

}  // namespace

ExitStatus run_report(const Arguments& arguments) {
  const std::size_t users = users_to_list(arguments);
  if (arguments.has("user") || arguments.has("rule")) return list_decisions(arguments);
  Summary summary;
  JobLines<JobActions> jobs(std::bind_front(&Summary::add, &summary));
  const LineCounts lines = read_audit_files(arguments, [&jobs](const RepeatedRecord& each) {
    jobs.add(*each.record.stamp, actions_in(each.record), each.times);
  });
  jobs.finish();
  if (arguments.has("json")) {
    write_output(json_line(report_json(summary, lines)));
  } else {
    write_output(to_text(summary.total) + "\n" + line_notes(lines) + rule_table(summary) +
                 user_table(summary, users) + day_table(summary));
  }
  return ExitStatus::success;
}

}  // namespace spolicy
