#include <algorithm>
#include <nlohmann/json.hpp>

#include "parser/read.hpp"
#include "spank/host/audit/audit.hpp"
#include "spank/host/audit/record.hpp"
#include "spank/policy/decide.hpp"
#include "spank/policy/facts/stated_site.hpp"
#include "spank/policy/load/load.hpp"
#include "spank/policy/messages/messages.hpp"
#include "tests/fuzz/targets.hpp"

namespace spolicy::fuzz {

ParseResult read_with_script(const Invocation& invocation, const std::string& script) {
  return read_submission(invocation, [&](const ScriptRequest&) { return ScriptText{script}; });
}

Policy policy_of(std::string text, Release release) {
  const auto read = [](const std::string& path) -> FileText {
    if (path.ends_with(".lua")) return "function twice(n) return 2 * n end\n";
    if (path.ends_with(".txt")) return "# Projects\nab1234\r\n\ngpu\n";
    return Failure{"no such file"};
  };
  return parse_policy({{"policy.toml", std::move(text)}}, release, read, WithTests::yes);
}

void expect_printable(std::string_view text) {
  const auto is_control = [](unsigned char byte) {
    return (byte < ' ' && byte != '\n') || byte == 0x7f;
  };
  expect(std::none_of(text.begin(), text.end(), is_control), "messages hold no control character");
  // This throws on bytes that are not UTF-8.
  expect(!nlohmann::json(text).dump().empty(), "messages are UTF-8");
}

void judge(const Policy& policy, const Submission& submission) {
  Site site = stated_site({});
  PolicyCache cache;
  const Decision decision =
      decide(policy, submission, site, {.cache = &cache, .report = FactReport::all});
  const Presentation presentation{.program = "sbatch"};
  expect_printable(render_decision(decision, submission, policy, presentation));
  expect_printable(explain_decision(decision, submission, policy, presentation));
  expect_printable(
      render_decision(decision, submission, policy, {.program = "sbatch", .width = 80}));

  const std::string line =
      audit_line(audit_record(decision, submission, policy, cache, site, OnError::allow));
  expect(line.size() <= longest_audit_line, "an audit line fits a syslog message");
  expect(std::holds_alternative<Record>(parse_record(line)), "an audit line reads back");
}

}  // namespace spolicy::fuzz
