// `spolicy report`: summarises audit lines by rule, user and day.
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cli/report/summary.hpp"

namespace spolicy {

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
