#include <gmock/gmock.h>

#include "parser/model/limits.hpp"
#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

using testing::ElementsAre;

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

TEST(CommandLine, ExtraOptionsTakePartInPrefixesAndAreInherited) {
  const auto with_extras = [](std::string_view line) {
    auto invocation = invocation_of(line);
    invocation.extra_options = {{"container-image", Arity::required}, {"hold", Arity::required}};
    return summary(result_of(invocation));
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

TEST(Components, ARefusalNamesItsComponent) {
  EXPECT_EQ(options_of("salloc -n1 : -n2 : --bogus"), "refused at 2");
  EXPECT_EQ(options_of("salloc --mem=1G : --mem-per-cpu=1G"), "refused at 1");
  EXPECT_EQ(options_of("srun true : -n2"), "refused at 1");
  EXPECT_EQ(options_of("sbatch -m arbitrary"), "refused at 1");
}

TEST(Components, PastSlurmsLimitAreTooHard) {
  auto invocation = invocation_of("salloc");
  invocation.argv.resize(max_components, ":");
  EXPECT_EQ(std::get<Submission>(result_of(invocation)).components.size(), max_components);
  invocation.argv.emplace_back(":");
  EXPECT_EQ(summary(result_of(invocation)), "too hard");
}

TEST(Components, PassAHintOnThroughTheEnvironment) {
  EXPECT_EQ(options_of("salloc --hint=multithread : -n1"),
            "hint=multithread : hint=multithread ntasks=1");
}

}  // namespace
}  // namespace spolicy::test
