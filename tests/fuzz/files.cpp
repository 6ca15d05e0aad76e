#include "spank/host/audit/record.hpp"
#include "spank/policy/load/load.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/testing/run_test.hpp"
#include "tests/fuzz/targets.hpp"

namespace spolicy::fuzz {
namespace {

void expect_printable(const std::vector<Diagnostic>& diagnostics) {
  for (const Diagnostic& each : diagnostics) {
    fuzz::expect_printable(render_diagnostic(each, "error", false));
  }
}

}  // namespace

void policy(Input& input) {
  static const ParseResult job = read_with_script(
      {.release = v24_11, .argv = {"sbatch", "-p", "gpu,cpu", "-N2", "--gres=gpu:2", "job.sh"}},
      "#!/bin/sh\n#SBATCH -t 90 --mem=4G -C a|b\ntrue\n");
  const Release release = any_release(input);
  const Policy loaded = policy_of(input.ConsumeRemainingBytesAsString(), release);
  PolicyCache cache;
  expect_printable(loaded.errors);
  expect_printable(deferred_errors(loaded, cache));
  expect_printable(policy_warnings(loaded, cache, release));
  fuzz::expect_printable(describe_policy(loaded));
  for (const TestCase& test : loaded.tests) {
    expect_printable(run_test(loaded, cache, test, release).failures);
  }
  judge(loaded, std::get<Submission>(job));
}

void audit(Input& input) {
  const auto parsed = parse_record(input.ConsumeRemainingBytesAsString());
  if (const auto* record = std::get_if<Record>(&parsed)) {
    expect(record->stamp.has_value(), "an audit line has a stamp");
    expect(std::holds_alternative<Record>(parse_record(to_json(*record))), "a record reads back");
  }
}

}  // namespace spolicy::fuzz
