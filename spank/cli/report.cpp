#include "spank/cli/audit_reader.hpp"
#include "spank/cli/commands.hpp"
#include "spank/cli/inputs.hpp"
#include "spank/cli/json_output.hpp"
#include "spank/cli/tally.hpp"
#include "spank/cli/terminal.hpp"

namespace spolicy {

Status run_report(const Arguments& arguments) {
  const std::size_t users = users_to_list(arguments);
  Tally tally;
  const LineCounts lines = read_audit_files(
      arguments, [&tally](const RepeatedRecord& each) { tally.add(each.record, each.times); });
  if (arguments.has("json")) {
    write_output(to_json(tally, lines));
  } else {
    write_output(to_text(tally.total) + "\n" + remarks(lines) + rule_table(tally) +
                 user_table(tally, users) + day_table(tally));
  }
  return Status::sound;
}

}  // namespace spolicy
