#include "spank/cli/report/report.hpp"

#include "spank/cli/common/json.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/terminal.hpp"

namespace spolicy {

Json report_json(const Summary& summary, const LineCounts& lines) {
  Json json = summary_json(summary);
  json["lines"] = {{"plugin", lines.plugin},
                   {"controller", lines.controller},
                   {"faults", lines.faults},
                   {"other", lines.other},
                   {"damaged", lines.damaged}};
  if (lines.sacct) json["lines"]["sacct"] = *lines.sacct;
  auto& damaged = json["first_damaged"] = Json::array();
  for (const auto& [file, line, reason] : lines.first_damaged) {
    damaged.push_back({{"file", file}, {"line", line}, {"reason", reason}});
  }
  return json;
}

ExitStatus run_report(const Arguments& arguments) {
  const std::size_t users = users_to_list(arguments);
  Summary summary;
  const LineCounts lines = read_audit_files(
      arguments, [&summary](const RepeatedRecord& each) { summary.add(each.record, each.times); });
  if (arguments.has("json")) {
    write_output(json_line(report_json(summary, lines)));
  } else {
    write_output(to_text(summary.total) + "\n" + line_notes(lines) + rule_table(summary) +
                 user_table(summary, users) + day_table(summary));
  }
  return ExitStatus::success;
}

}  // namespace spolicy
