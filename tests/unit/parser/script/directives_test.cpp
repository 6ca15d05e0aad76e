#include <gtest/gtest.h>

#include "parser/model/limits.hpp"
#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

TEST(Directives, StartInColumnOneAndEndAtTheFirstCommand) {
  EXPECT_EQ(options_of_script(
                "#SBATCH-H\n\n  # note\n #SBATCH -O\n##SBATCH -s\n#SLURM -n2\nls\n#SBATCH -t5"),
            "hold ntasks=2");
}

TEST(Directives, FormOneListOfWords) {
  EXPECT_EQ(options_of_script("#SBATCH -J\n#SBATCH --time=5"), "job-name=--time=5");
  EXPECT_EQ(options_of_script("#SBATCH -J a b"), "refused");
}

TEST(Directives, HaveQuotesEscapesAndComments) {
  EXPECT_EQ(options_of_script(R"(#SBATCH -J "a b"'#'\#c#d -H)"), "job-name=a b##c");
  EXPECT_EQ(options_of_script(R"(#SBATCH -H "" -O)"), "hold");
  EXPECT_EQ(options_of_script("#SBATCH -J 'a"), "refused");
  EXPECT_EQ(options_of_script("#SBATCH -n1 : -n2"), "refused");
}

TEST(Directives, AnEscapedSpaceJoinsWordsSince2405) {
  EXPECT_EQ(options_of_script(R"(#SBATCH -J a\ -H)", v23_11), "job-name=a hold");
  EXPECT_EQ(options_of_script(R"(#SBATCH -J a\ -H)", v24_05), "job-name=a -H");
}

TEST(Directives, CannotGiveTheOptionsOfTheFirstPass) {
  EXPECT_EQ(options_of_script("#SBATCH --help -vQ --wrap x -H"), "hold");
}

TEST(Directives, AreSplitIntoComponentsThatShareTheLastGroup) {
  const std::string lines = "#SBATCH -n1\n#SBATCH hetjob -O\n#SBATCH -n2\n#SBATCH PACKJOB\n";
  EXPECT_EQ(options_of("sbatch -pa : -pb job.sh", lines),
            "ntasks=1 partition=a : ntasks=2 partition=b : partition=b");
  EXPECT_EQ(options_of_script(lines + "#SBATCH 'a"), "refused at 2");
}

TEST(Directives, KeepTheirPlaceAndEveryOccurrence) {
  const auto submission =
      submission_of("SBATCH_TIMELIMIT=3 sbatch -t4 job.sh", "#SBATCH -H -t  '1'\n#PBS -l cput=2");
  const auto& seen = submission.components[0].occurrences;
  ASSERT_EQ(seen.size(), 5);
  EXPECT_EQ(submission.script->text.substr(seen[1].origin.start, seen[1].origin.length), "-t  '1'");
  EXPECT_EQ(to_text(seen[2].origin, submission), "job.sh:3");
  EXPECT_EQ(seen[2].origin.dialect, Dialect::pbs);
  EXPECT_EQ(to_text(seen[3].origin, submission), "$SBATCH_TIMELIMIT");
  EXPECT_EQ(summary(submission), "hold time=4");
}

TEST(Directives, PastTheLimitOnWordsAreTooHard) {
  std::string lines = "#SBATCH";
  for (std::size_t count = 0; count <= max_words; ++count) lines += " a";
  EXPECT_EQ(options_of_script(lines), "too hard");
}

TEST(Scripts, ThatSbatchRefusesAreRefused) {
  using namespace std::string_literals;
  for (const auto& text :
       {""s, " \n"s, "ls\n"s, "\xEF\xBB\xBF#!/bin/sh\n"s, "#!/bin/sh\r\n"s, "#!\0"s}) {
    const auto result = read_submission(invocation_of("sbatch"), [&](const auto&) { return text; });
    EXPECT_EQ(summary(result), "refused") << text;
  }
}

}  // namespace
}  // namespace spolicy::test
