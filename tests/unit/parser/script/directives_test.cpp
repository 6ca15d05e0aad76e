#include <gtest/gtest.h>

#include "parser/model/limits.hpp"
#include "tests/unit/parser/reading.hpp"

namespace spolicy::test {
namespace {

std::string directed(const std::string& lines, Release release = v22_05) {
  return options_of("sbatch job.sh", lines, release);
}

TEST(Directives, StartInColumnOneAndEndAtTheFirstCommand) {
  EXPECT_EQ(
      directed("#SBATCH-H\n\n  # note\n #SBATCH -O\n##SBATCH -s\n#SLURM -n2\nls\n#SBATCH -t5"),
      "hold ntasks=2");
}

TEST(Directives, FormOneListOfWords) {
  EXPECT_EQ(directed("#SBATCH -J\n#SBATCH --time=5"), "job-name=--time=5");
  EXPECT_EQ(directed("#SBATCH -J a b"), "refused");
}

TEST(Directives, HaveQuotesEscapesAndComments) {
  EXPECT_EQ(directed(R"(#SBATCH -J "a b"'#'\#c#d -H)"), "job-name=a b##c");
  EXPECT_EQ(directed(R"(#SBATCH -H "" -O)"), "hold");
  EXPECT_EQ(directed("#SBATCH -J 'a"), "refused");
  EXPECT_EQ(directed("#SBATCH -n1 : -n2"), "refused");
}

TEST(Directives, AnEscapedSpaceJoinsWordsSince2405) {
  EXPECT_EQ(directed(R"(#SBATCH -J a\ -H)", v23_11), "job-name=a hold");
  EXPECT_EQ(directed(R"(#SBATCH -J a\ -H)", v24_05), "job-name=a -H");
}

TEST(Directives, CannotGiveTheOptionsOfTheFirstPass) {
  EXPECT_EQ(directed("#SBATCH --help -vQ --wrap x -H"), "hold");
}

TEST(Directives, AreSplitIntoComponentsThatShareTheLastGroup) {
  const std::string lines = "#SBATCH -n1\n#SBATCH hetjob -O\n#SBATCH -n2\n#SBATCH PACKJOB\n";
  EXPECT_EQ(options_of("sbatch -pa : -pb job.sh", lines),
            "ntasks=1 partition=a : ntasks=2 partition=b : partition=b");
  EXPECT_EQ(directed(lines + "#SBATCH 'a"), "refused at 2");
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
  EXPECT_EQ(directed(lines), "too hard");
}

TEST(Scripts, ThatSbatchRefusesAreRefused) {
  using namespace std::string_literals;
  for (const auto& text :
       {""s, " \n"s, "ls\n"s, "\xEF\xBB\xBF#!/bin/sh\n"s, "#!/bin/sh\r\n"s, "#!\0"s}) {
    const auto reading =
        read_submission(invocation_of("sbatch"), [&](const auto&) { return text; });
    EXPECT_EQ(summary(reading), "refused") << text;
  }
}

TEST(Pbs, OverridesSbatchEvenBelowCommands) {
  EXPECT_EQ(directed("#SBATCH -pa\nls\n#PBS -q b -m abe -V"),
            "partition=b mail-type=BEGIN,END,FAIL");
  EXPECT_EQ(directed(std::string(100, '\n') + "#PBS -h"), "hold");
  EXPECT_EQ(directed(std::string(101, '\n') + "#PBS -h"), "");
}

TEST(Pbs, IsIgnoredOnRequest) {
  EXPECT_EQ(directed("#PBS -h\n#SBATCH --ignore-pbs"), "ignore-pbs");
  EXPECT_EQ(options_of("SBATCH_IGNORE_PBS=1 sbatch", "#PBS -h"), "ignore-pbs");
  EXPECT_EQ(options_of("sbatch --ignore-pbs", "#PBS -h"), "ignore-pbs");
}

TEST(Pbs, TranslatesResourceLists) {
  EXPECT_EQ(directed("#PBS -l nodes=2:ppn=8:gpus=1,mem=4gb,pmem=1gb,walltime=1:00:00"),
            "gpus-per-node=1 nodes=2 ntasks=16 mem=4g time=1:00:00");
  EXPECT_EQ(directed("#PBS -l select=2:ncpus=8:mpiprocs=2"),
            "nodes=2 mincpus=8 ntasks-per-node=2 cpus-per-task=4");
  EXPECT_EQ(directed("#SBATCH --gres=nic:1\n#PBS -l naccelerators=2"), "gres=nic:1,gpu:2");
  EXPECT_EQ(directed("#PBS -l select=1:mem=4gb:ncpus=2"), "refused");
}

TEST(Bsub, IsTranslatedAndHidesPbs) {
  EXPECT_EQ(directed("#PBS -h\n#BSUB -cwd /tmp -n 2,4 -M 2048 -m 'a b' -x"),
            "chdir=/tmp ntasks=4 mem-per-cpu=2048K nodelist=a,b exclusive");
  EXPECT_EQ(directed("#BSUB -R span"), "refused");
}

}  // namespace
}  // namespace spolicy::test
