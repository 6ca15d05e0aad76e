#include <gmock/gmock.h>

#include "parser/model/limits.hpp"
#include "tests/unit/parser/reading.hpp"

namespace spolicy::test {
namespace {

using testing::ElementsAre;

TEST(CommandLine, TakesEverySpellingOfAValue) {
  for (const std::string words : {"-t5", "-t 5", "--time=5", "--time 5"}) {
    EXPECT_EQ(options_of("sbatch " + words), "time=5") << words;
  }
}

TEST(CommandLine, TakesAUniquePrefixAndPrefersAnExactName) {
  EXPECT_EQ(options_of("sbatch --part gpu --tasks=4 --mem=1G"),
            "partition=gpu ntasks-per-node=4 mem=1G");
  EXPECT_EQ(options_of("sbatch --tim=5"), "refused");
}

TEST(CommandLine, ReadsAClusterOfLetters) {
  EXPECT_EQ(options_of("sbatch -HOpgpu"), "hold overcommit partition=gpu");
  EXPECT_EQ(options_of("sbatch -Hp gpu"), "hold partition=gpu");
  EXPECT_EQ(options_of("sbatch -exclusive -p=gpu"), "error=xclusive partition==gpu");
  EXPECT_EQ(options_of("sbatch -" + std::string(1000, 'H') + "t5"), "hold time=5");
}

TEST(CommandLine, TakesAValueThatLooksLikeAnOptionOrIsEmpty) {
  EXPECT_EQ(options_of("sbatch --comment --time=5"), "comment=--time=5");
  EXPECT_EQ(options_of("sbatch -J -J --comment= -H"), "job-name=-J comment= hold");
  EXPECT_EQ(options_of("sbatch --comment=a="), "comment=a=");
}

TEST(CommandLine, TakesAnOptionalValueOnlyWhenAttached) {
  EXPECT_EQ(options_of("sbatch --nice=5 --exclusive="), "nice=5 exclusive");
  EXPECT_EQ(submission_of("sbatch --nice 5").script->name, "5");
}

TEST(CommandLine, RefusesWhatGetoptRefuses) {
  for (const std::string words :
       {"--bogus", "-Y", "-H-", "--hold=1", "--hold=", "-t", "--=", "--=x", "---t", "--%option%"}) {
    EXPECT_EQ(options_of("sbatch " + words), "refused") << words;
  }
}

TEST(CommandLine, StopsAtTheFirstOperand) {
  const auto submission = submission_of("sbatch -H job.sh --time=5 : x");
  EXPECT_EQ(summary(submission), "hold");
  EXPECT_EQ(submission.first_operand, 2);
  EXPECT_THAT(submission.script_args, ElementsAre("--time=5", "x"));
  EXPECT_EQ(submission_of("sbatch -- -t").script->name, "-t");
  EXPECT_EQ(submission_of("srun -n1 hostname -t 5").first_operand, 2);
}

TEST(CommandLine, KnowsEachCommandAndRelease) {
  EXPECT_EQ(options_of("sbatch -W"), "wait");
  EXPECT_EQ(options_of("srun -W 5 true"), "wait=5");
  EXPECT_EQ(options_of("salloc --array=1"), "refused");
  EXPECT_EQ(options_of("sbatch --segment=2"), "refused");
  EXPECT_EQ(options_of("sbatch --segment=2", "", v24_05), "segment=2");
}

TEST(CommandLine, RemembersTheWordsOfEachOption) {
  const auto origin = submission_of("sbatch -H --time 5").components[0].find("time")->origin;
  EXPECT_EQ(std::pair(origin.start, origin.length), std::pair(2UL, 2UL));
}

TEST(CommandLine, ReadsNoScriptWhereSbatchReadsNone) {
  for (const auto& [line, expected] : {std::pair{"sbatch --help", "no job"},
                                       {"sbatch --usage --bogus", "no job"},
                                       {"sbatch -V job.sh", "no job"},
                                       {"sbatch --gres=help", "no job"},
                                       {"sbatch -t soon", "refused"},
                                       {"sbatch --external", "external"},
                                       {"sbatch --wrap true", "wrap=true"},
                                       {"sbatch --wrap true job.sh", "refused"}}) {
    const auto reading = read_submission(invocation_of(line, v25_05), [](const ScriptRequest&) {
      ADD_FAILURE() << "a script was read";
      return ScriptText();
    });
    EXPECT_EQ(summary(reading), expected) << line;
  }
}

TEST(CommandLine, AsksForTheScriptUnderItsChdir) {
  ScriptRequest asked;
  read_submission(invocation_of("sbatch -D there job.sh"), [&asked](const ScriptRequest& request) {
    asked = request;
    return ScriptText();
  });
  EXPECT_EQ(asked.operand, "job.sh");
  EXPECT_EQ(asked.chdir, "there");
}

TEST(CommandLine, ExtraOptionsTakePartInPrefixesAndAreInherited) {
  const auto with_extras = [](std::string_view line) {
    auto invocation = invocation_of(line);
    invocation.extra_options = {{"container-image", Arity::required}, {"hold", Arity::required}};
    return summary(reading_of(invocation));
  };
  EXPECT_EQ(with_extras("sbatch --container-im x --hold job.sh"), "container-image=x hold");
  EXPECT_EQ(with_extras("sbatch --containe x"), "refused");
  EXPECT_EQ(with_extras("salloc --container-image x :"), "container-image=x : container-image=x");
  EXPECT_EQ(with_extras("SLURM_SPANK__SLURM_SPANK_OPTION_pyxis_container_image=x sbatch"), "");
}

TEST(Steps, AreNoJob) {
  EXPECT_EQ(options_of("SLURM_JOB_ID=7 srun --bogus true"), "no job");
  EXPECT_EQ(options_of("srun --jobid 7 true"), "no job");
  EXPECT_EQ(options_of("SLURM_JOB_ID=7 salloc -t5"), "time=5");
  EXPECT_EQ(options_of("srun --jobid=4294967294 true"), "jobid=4294967294");
}

TEST(Components, InheritOnlyWhatBelongsToTheWholeJob) {
  EXPECT_EQ(options_of("salloc -t5 -pgpu --mem=1G : -N2"),
            "time=5 partition=gpu mem=1G : time=5 mem=1G nodes=2");
  EXPECT_EQ(options_of("SALLOC_TIMELIMIT=9 salloc -t5 : -N2"), "time=5 : time=9 nodes=2");
  EXPECT_EQ(options_of("srun -n1 a -n3 : -n2 b"), "ntasks=1 : ntasks=2");
}

TEST(Components, OfSbatchAlsoGetTheJobWideOptionsOfLaterGroups) {
  EXPECT_EQ(options_of("sbatch -n1 : -t5 -pgpu"), "time=5 ntasks=1 : time=5 partition=gpu");
  EXPECT_EQ(options_of("sbatch : -t5", "#SBATCH -t1"), "time=1 : time=5");
  EXPECT_EQ(options_of("sbatch --mem-per-cpu=1 : --mem=2"), "mem-per-cpu=1 : mem=2");
}

TEST(Components, ARefusalNamesItsComponent) {
  EXPECT_EQ(options_of("salloc -n1 : -n2 : --bogus"), "refused at 2");
  EXPECT_EQ(options_of("salloc --mem=1G : --mem-per-cpu=1G"), "refused at 1");
  EXPECT_EQ(options_of("srun true : -n2"), "refused at 1");
  EXPECT_EQ(options_of("sbatch -m arbitrary"), "refused at 1");
}

TEST(Components, PastSlurmsLimitAreTooHard) {
  auto invocation = invocation_of("salloc");
  invocation.argv.resize(max_components, ":");
  EXPECT_EQ(std::get<Submission>(reading_of(invocation)).components.size(), max_components);
  invocation.argv.emplace_back(":");
  EXPECT_EQ(summary(reading_of(invocation)), "too hard");
}

}  // namespace
}  // namespace spolicy::test
