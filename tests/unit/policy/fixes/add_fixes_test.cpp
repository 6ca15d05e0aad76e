#include <rapidcheck.h>

#include <array>

#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/lua/run.hpp"
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

const FactValues one_partition{{"partition_info.cpus_per_node", Count{64}},
                               {"partition_info.def_mem_per_node", Mebibytes::of(512'000)}};

// Each line of `checks` is a rule of its own.
Trial rules_for(std::string_view checks, FactValues facts = one_partition) {
  std::string toml;
  for (const auto check : split(checks, '\n')) {
    toml += "[[rule]]\nname = 'r" + std::to_string(toml.size()) + "'\n" + std::string(check) + "\n";
  }
  return Trial(toml, std::move(facts));
}

List hints_of(const Trial& trial) {
  List hints;
  for (const Finding& finding : trial.decision.findings) hints.push_back(finding.hint);
  return hints;
}

List hints_for(std::string_view checks, const std::string& options) {
  Trial trial = rules_for(checks);
  EXPECT_EQ(trial.run_with_fixes("salloc " + options).faults(), "");
  return hints_of(trial);
}

TEST(Fixes, ChangeTheOptionThatTheUserTypedInItsOwnUnit) {
  const std::vector<std::array<const char*, 3>> cases{
      {"limit.mem.max = '64G'", "-c16 --mem-per-cpu=8G", "Use --mem-per-cpu=4G."},
      {"limit.mem.max = '64G'", "-c3 --mem-per-cpu=30G", "Use --mem-per-cpu=21G."},
      {"limit.mem.max = '64G'", "--mem=0", "Use --mem=64G or less."},
      {"limit.mem.max = '64G'", "", "Use --mem=64G or less."},
      {"limit.gpus.max = 4", "-N2 --gres=gpu:a100:4,fpga", "Use --gres=gpu:a100:2,fpga."},
      {"limit.gpus.max = 4", "-N8 --gres=gpu", "Use --nodes=4."},
      {"limit.mem_per_gpu.max = '64G'", "--gres=gpu:2 --mem=900G", "Use --mem=128G."},
      {"require.cpus = 8", "-n4", "Use --ntasks=8."},
      {"require.cpus_per_gpu = 14", "--gres=gpu:1 -c2", "Use --cpus-per-task=14."},
      {"limit.cpus.max = 32", "--exclusive", "Use --cpus-per-task=32, and remove --exclusive."},
      {"limit.cpus.max = 4", "-N8 -c64", "Use --cpus-per-task=1 and --nodes=4."},
      {"limit.nodes.max = 4", "-N2-8", "Use --nodes=2-4."},
      {"limit.time.below = '1-0'", "-t0", "Use --time=23:59:00."},
      {"forbid.time.above = '1-0'", "-t3-0", "Use --time=1-00:00:00."},
      {"require.lua = 'job.mem <= 8192'", "-pa --mem=20G", "Use --mem=8G."},
      {"require.--time = true", "", "Add --time=01:00:00, or as much as the job needs."},
      {"forbid.--gpus = true", "--gpus=a100:2", "Use --gpus-per-node=a100:2, and remove --gpus."},
      {"forbid.gpus = true", "-G2 --mem-per-gpu=1G", "Remove --gpus and --mem-per-gpu."},
      {"limit.partition = ['a', 'b']", "-pa,c", "Use --partition=a, or another of those."},
      {"require.qos = ['long', 'short']", "-qshrot", "Use --qos=short."},
      {"require.account = ['bio', 'chem']", "-Aphysics", "Change --account."},
      {"require.account = ['chem1', 'chem2']", "-Achem3", "Change --account."},
      {"require.features = 'el9'", "-Cib", "Use --constraint='ib&el9'."},
  };
  for (const auto& [check, options, hint] : cases) {
    EXPECT_THAT(hints_for(check, options), ElementsAre(hint)) << check << " with " << options;
  }
}

TEST(Fixes, CutAnArrayOrThrottleIt) {
  Trial trial = rules_for("limit.array_size.max = 10\nrequire.array_throttle.max = 5");
  EXPECT_THAT(trial.run_with_fixes("sbatch -a 0-99:2 job.sh").printed(),
              EndsWith("  sbatch --array=0-18:2%5 job.sh\n"));
}

TEST(Fixes, BringNoOtherFinding) {
  EXPECT_THAT(hints_for("require.gpus = true\nforbid.--gpus = true", ""),
              ElementsAre("Add --gres=gpu:1, or as much as the job needs."));
  EXPECT_THAT(
      hints_for("require.gpus = true\nforbid.untyped_gpus = true\nlimit.gpu_types = 'h100'", ""),
      ElementsAre(HasSubstr("--gpus=h100:1")));
}

TEST(Fixes, MoveAJobBeforeTheyTakeItsGpus) {
  Trial trial(one_rule("unless.partition = 'gpu'\nforbid.gpus = true"));
  EXPECT_THAT(hints_of(trial.run_with_fixes("salloc -pcpu -G2")),
              ElementsAre("Use --partition=gpu."));
}

TEST(Fixes, AgreeOnOneMemoryOption) {
  const List hints = hints_for(
      "limit.mem.max = '64G'\nlimit.mem_per_cpu.max = '4G'\nlimit.mem_per_gpu.max = '16G'",
      "-G2 -c4");
  EXPECT_THAT(hints, ElementsAre("Use --mem=16G.", "Use --mem=16G.", "Use --mem=16G."));
}

TEST(Fixes, WithNoneTheHintGivesNoNumber) {
  Trial trial = rules_for("limit.time.max = 60\nrequire.time.min = 120");
  trial.run_with_fixes("salloc -t300");
  EXPECT_THAT(hints_of(trial), ElementsAre("Change --time."));
  EXPECT_TRUE(trial.decision.findings.at(0).fix.empty());
  EXPECT_THAT(trial.printed(), EndsWith("with site policy.\n"));
  // That is also all that the controller says, since it tries no fix.
  EXPECT_THAT(hints_of(rules_for("limit.mem.max = '64G'").run("salloc -c16 --mem-per-cpu=8G")),
              ElementsAre("Change --mem-per-cpu."));
}

TEST(Fixes, ARulesOwnHintWins) {
  Trial trial(one_rule("limit.time.max = 60\nhint = 'Ask us.'"));
  EXPECT_THAT(hints_of(trial.run_with_fixes("salloc -t300")), ElementsAre("Ask us."));
  EXPECT_EQ(trial.decision.findings.at(0).fix.at(0).value, "01:00:00");
}

TEST(Fixes, TheCorrectedCommandNeedsNoEditOfTheScript) {
  Trial trial = rules_for("limit.time.max = 60\nforbid.--exclusive = true\nlimit.cpus.max = 64");
  EXPECT_THAT(
      trial.run_with_fixes("sbatch --exclusive -Hc99 job.sh 'a b'", "#SBATCH -t 3-0\n").printed(),
      EndsWith("\n  sbatch --time=01:00:00 -Hc99 --cpus-per-task=64 job.sh 'a b'\n"));
  EXPECT_THAT(trial.run_with_fixes("sbatch job.sh", "#SBATCH --exclusive\n").printed(),
              EndsWith("with site policy.\n"));
  EXPECT_THAT(trial.run_with_fixes("srun -t5 a : -t99 b").printed(),
              EndsWith("\n  srun -t5 a : --time=01:00:00 b\n"));
  // The command line would set the time of both components.
  EXPECT_THAT(trial.run_with_fixes("sbatch job.sh", "#SBATCH -t5\n#SBATCH hetjob\n#SBATCH -t99\n")
                  .printed(),
              EndsWith("with site policy.\n"));
}

TEST(Fixes, TakeAFewCandidatesForEachComponent) {
  // Each decision asks once who the user is.
  Trial trial = rules_for("limit.time.max = 60\nlimit.mem.max = '4G'\nforbid.user = 'eve'",
                          {{"user", std::string("ann")}});
  TimeBudget time(std::chrono::minutes(10));
  trial.fix_time = &time;
  const auto decisions_for = [&trial](std::size_t components) {
    trial.run_with_fixes("salloc " + join(List(components, "-t 90 --mem=9G"), " : "));
    List expected(components, "Use --time=01:00:00 or less.");
    expected.resize(2 * components, "Use --mem=4G or less.");
    EXPECT_EQ(hints_of(trial), expected);
    return std::ranges::count(trial.asked, Question::user);
  };
  const auto for_three = decisions_for(3);
  EXPECT_GT(for_three, 3);
  EXPECT_LE(decisions_for(12), 4 * for_three);
}

TEST(Fixes, TryNothingOnceTheCommandsTimeIsUsedUp) {
  Trial trial =
      rules_for("limit.cpus.max = 4\nforbid.user = 'eve'", {{"user", std::string("ann")}});
  TimeBudget time(std::chrono::milliseconds(0));
  trial.fix_time = &time;
  trial.run_with_fixes("salloc -n2 -c8");
  EXPECT_EQ(std::ranges::count(trial.asked, Question::user), 1);
  EXPECT_THAT(hints_of(trial), ElementsAre(Not(HasSubstr("="))));
}

TEST(Fixes, ACandidateStopsInsideSiteLuaAndLeavesNoFault) {
  Trial trial("site.lua = 'site.lua'\n" + one_rule("require.lua = 'loaded'"), {},
              {{"site.lua",
                "local text = ('x'):rep(2e6) for n = 1, 30 do text:upper() end\n"
                "loaded = true"}});
  TimeBudget time(std::chrono::milliseconds(5));
  {
    const TimeBudget::Running running(time);
    trial.options.lua_time = trial.options.candidate_time = &time;
    EXPECT_NE(trial.run("salloc").faults(), "");
    EXPECT_FALSE(trial.cache.lua_run->memory.restore());
  }
  trial.options = {.cache = &trial.cache};
  EXPECT_EQ(trial.run("salloc").faults(), "");
}

TEST(Fixes, AQuotedWordReadsBackAsItWas) {
  EXPECT_TRUE(rc::check([](std::string word) {
    std::erase_if(word, [](unsigned char letter) { return letter < ' '; });
    RC_ASSERT(std::get<List>(shell_words(shell_quoted(word))) == List{word});
    const Submission read =
        Trial("").read("sbatch job.sh", "#SBATCH " + long_form("comment", word) + "\n");
    RC_ASSERT(read.components.at(0).text("comment").value() == word);
  }));
}

TEST(Messages, AListNamesItsValuesOrTheNearestFew) {
  Trial groups(one_rule("require.account = '{groups}'"), {{"groups", List{"bio", "chem"}}});
  EXPECT_THAT(groups.run("salloc -Ax").printed(),
              HasSubstr(R"(the user's group: "bio" or "chem")"));
  std::string codes;
  for (int number = 100; number < 400; number += 10) codes += "ab" + std::to_string(number) + "\n";
  Trial file(one_rule("require.account.file = 'codes'"), {}, {{"codes", codes}});
  EXPECT_THAT(
      file.run_with_fixes("salloc -Aab250x").printed(),
      testing::AllOf(HasSubstr(R"(, such as "ab250", )"), HasSubstr("Use --account=ab250.")));
  Trial users(one_rule("require.user.file = 'codes'"), {{"user", std::string("ab")}},
              {{"codes", codes}});
  EXPECT_THAT(users.run("salloc").printed(), Not(HasSubstr("ab100")));
}

TEST(Messages, TheUnderlineIsOnAnOptionThatTheFailingEntryRead) {
  const auto underlined = [](const std::string& rule) {
    Trial trial(one_rule("when.partition = 'a'\n" + rule));
    const auto origin = trial.run("salloc -pa --mem=9G").decision.findings.at(0).origin;
    return origin ? trial.submission.argv.at(origin->start) : "";
  };
  EXPECT_EQ(underlined("require.lua = 'job.mem < 10'\nmessage = 'm'"), "--mem=9G");
  EXPECT_EQ(underlined("require.lua = 'job.partition == \"b\" or job.mem < 10'"), "--mem=9G");
  EXPECT_EQ(underlined("require.--time = true\nmessage = 'm'"), "");
  EXPECT_EQ(underlined("message = 'It is closed.'"), "-pa");
}

}  // namespace
}  // namespace spolicy
