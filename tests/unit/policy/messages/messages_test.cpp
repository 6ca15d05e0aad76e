#include <rapidcheck.h>

#include <algorithm>

#include "spank/policy/model/printable.hpp"
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Messages, GiveEveryProblemItsSourceAndItsFix) {
  Trial trial(
      "site.help_url = 'https://hpc.example.org/policy'\n"
      "[[rule]]\nname = 'gpu-time'\nlimit.time = { max = '2-0' }\n"
      "[[rule]]\nname = 'time-and-qos'\nrequire.--time = true\nrequire.--qos = true");
  EXPECT_EQ(trial.run("sbatch job.sh", "\n\n#SBATCH -t 3-0\n").printed(),
            "sbatch: error: --time is 3-00:00:00, above the limit of 2-00:00:00 [gpu-time]\n"
            "  job.sh:4 | #SBATCH -t 3-0\n"
            "           |         ^^^^^^\n"
            "  hint: Use --time=2-00:00:00 or less.\n"
            "sbatch: error: --qos is required [time-and-qos]\n"
            "  hint: Add \"#SBATCH --qos=QOS\" to job.sh.\n"
            "sbatch: error: Batch job submission failed: 2 problems with site policy. See "
            "https://hpc.example.org/policy\n");
}

TEST(Messages, ARulesOwnMessageStandsOnceAndShowsAnAbsentFactAsNone) {
  Trial trial(
      one_rule("require = { --time = true, --qos = true }\nmessage = '{{{qos}}} {comment}'"));
  trial.run("sbatch --comment='{user}%s'");
  ASSERT_EQ(trial.decision.findings.size(), 1U);
  EXPECT_EQ(trial.decision.findings[0].message, "{none} {user}%s");
}

TEST(Messages, WarningsAreLeftOutWithoutNotices) {
  Trial trial(one_rule("message = 'm'\nlevel = 'warn'"));
  EXPECT_EQ(trial.run("sbatch").printed(), "sbatch: warning: m [r]\n");
  EXPECT_EQ(trial.printed({.program = "sbatch", .notices = false}), "");
}

TEST(Messages, FaultsAreOneNotice) {
  Trial trial(one_rule("a = 1\nb = 2"));
  const std::string text = trial.run("sbatch").printed();
  EXPECT_EQ(std::count(text.begin(), text.end(), '\n'), 1);
  EXPECT_THAT(text, HasSubstr("p.toml:3:1: unknown key"));
  EXPECT_THAT(trial.printed({"sbatch", OnError::reject}),
              HasSubstr("submission failed: 1 problem "));
}

TEST(Messages, UsersTextCannotMoveTheCursorOrBreakUtf8) {
  EXPECT_EQ(printable("é\x1b[2J\n\xFF\xC0\x80\xED\xA0\x80\xC2\x9B😀"),
            "é\\x1b[2J\\n\\xff\\xc0\\x80\\xed\\xa0\\x80\\xc2\\x9b😀");
  EXPECT_EQ(shortened("aéb", 2), "a...");
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    const std::string shown = printable(bytes);
    RC_ASSERT(printable(shown) == shown);
    RC_ASSERT(
        std::none_of(shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' '; }));
  }));
  Trial trial(one_rule("require.comment = 'a'"));
  EXPECT_THAT(trial.run("sbatch --comment='\x1b[2J'").printed(), Not(HasSubstr("\x1b")));
}

TEST(Messages, ADiagnosticUnderlinesThePolicysLine) {
  const Policy policy = policy_of(one_rule("when = { comment = 'é', tiem = 1 }\nmessage = 'm'"));
  EXPECT_EQ(render_diagnostic(policy.errors.at(0), "error", false),
            "p.toml:3:25: error: unknown fact \"tiem\" [r]\n"
            "  3 | when = { comment = 'é', tiem = 1 }\n"
            "    |                         ^^^^\n"
            "  hint: Did you mean \"time\"?\n");
}

TEST(Messages, RulesReadAsPlainWords) {
  const Policy policy = policy_of(
      one_rule("when.partition = ['a', 'b']\nrequire.gpus_per_node = { min = 1, max = 4 }"));
  EXPECT_EQ(describe_policy(policy),
            "This site's rules for jobs:\n\nIn the partition a or b:\n"
            "  - The number of GPUs per node must be from 1 to 4. [r]\n");
}

TEST(Messages, ListedFactsHoldNoSecrets) {
  Trial trial(one_rule("message = 'm'"));
  trial.options.report = FactReport::all;
  const FactValues facts =
      trial.run("sbatch -p a,b --export=K=secret --wrap=secret").decision.facts.at(0);
  EXPECT_EQ(facts.at("partition"), Value(std::string("a,b")));
  for (const auto& [name, value] : facts)
    EXPECT_THAT(to_text(value), Not(HasSubstr("secret"))) << name;
}

}  // namespace
}  // namespace spolicy
