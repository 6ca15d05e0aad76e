#include <gtest/gtest.h>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

TEST(Sbatch, ReadsNoScriptWhereSbatchReadsNone) {
  for (const auto& [line, expected] : {std::pair{"sbatch --help", "no job"},
                                       {"sbatch --usage --bogus", "no job"},
                                       {"sbatch -V job.sh", "no job"},
                                       {"sbatch --gres=help", "no job"},
                                       {"sbatch -t soon", "refused"},
                                       {"sbatch --external", "external"},
                                       {"sbatch --wrap true", "wrap=true"},
                                       {"sbatch --wrap true job.sh", "refused"}}) {
    const auto result = read_submission(invocation_of(line, v25_05), [](const ScriptRequest&) {
      ADD_FAILURE() << "a script was read";
      return ScriptText();
    });
    EXPECT_EQ(summary(result), expected) << line;
  }
}

TEST(Sbatch, AsksForTheScriptUnderItsChdir) {
  ScriptRequest asked;
  read_submission(invocation_of("sbatch -D there job.sh"), [&asked](const ScriptRequest& request) {
    asked = request;
    return ScriptText();
  });
  EXPECT_EQ(asked.operand, "job.sh");
  EXPECT_EQ(asked.chdir, "there");
}

TEST(Sbatch, AppliesAJobWideOptionToEarlierComponentsToo) {
  EXPECT_EQ(options_of("sbatch -n1 : -t5 -pgpu"), "time=5 ntasks=1 : time=5 partition=gpu");
  EXPECT_EQ(options_of("sbatch : -t5", "#SBATCH -t1"), "time=1 : time=5");
  EXPECT_EQ(options_of("sbatch --mem-per-cpu=1 : --mem=2"), "mem-per-cpu=1 : mem=2");
}

}  // namespace
}  // namespace spolicy::test
