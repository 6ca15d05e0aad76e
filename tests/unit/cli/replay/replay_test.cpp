#include "spank/cli/replay/replay.hpp"

#include <gmock/gmock.h>

#include "spank/policy/load/load.hpp"

namespace spolicy {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

std::shared_ptr<const Policy> one_rule(const std::string& body) {
  Policy policy =
      parse_policy({{"p.toml", "[[rule]]\nname = 'r'\n" + body}}, {24, 11}, {}, WithTests::no);
  EXPECT_THAT(policy.errors, IsEmpty());
  return std::make_shared<Policy>(std::move(policy));
}

Record recorded(std::vector<RecordedOption> given, FactValues facts = {}) {
  return {.stamp = Stamp{"2030-01-31T00:00:00Z", "ada", "login1", "sbatch", "plugin", {24, 11}},
          .components = {{std::move(given), std::move(facts)}}};
}

ReplayResult replayed(ReplaySetup setup, const std::vector<Record>& records) {
  Replay replay(std::move(setup));
  for (const auto& record : records) replay.add(record, 1);
  return replay.result();
}

const FactValues on_cpu{{"partition", std::string("cpu")},
                        {"partition_info.default_time", Minutes::of(600)}};

TEST(Replay, NamesWhoIsStoppedByWhichRule) {
  const auto result = replayed({one_rule("limit.time = { max = 60 }")},
                               {recorded({{"time", "5"}}), recorded({{"time", "2-0"}})});
  EXPECT_EQ(result.summary.total.submissions, 2U);
  EXPECT_THAT(result.summary.rejections, ElementsAre(Pair("ada", ElementsAre(Pair("r", 1)))));
}

TEST(Replay, UsesTheDefaultsThatWereRecorded) {
  for (const char* rule : {"forbid.partition = 'cpu'", "limit.time = { max = 60 }"}) {
    EXPECT_EQ(replayed({one_rule(rule)}, {recorded({}, on_cpu)}).summary.total.rejected, 1U)
        << rule;
  }
}

TEST(Replay, DoesNotTakeARewrittenValueForTheClustersDefault) {
  Record record = recorded({}, on_cpu);
  record.rewrites = {{{.rule = "old", .option = "partition", .value = "cpu"}}};
  const auto result = replayed({one_rule("forbid.partition = 'cpu'")}, {record});
  EXPECT_EQ(result.undecided, 1U);
  EXPECT_THAT(result.missing_facts, ElementsAre("partition"));
}

TEST(Replay, DoesNotLendOnePartitionsDefaultsToAnother) {
  const auto result = replayed(
      {one_rule("set.--partition = 'gpu'\n[[rule]]\nname = 't'\nlimit.time = { max = 60 }")},
      {recorded({}, on_cpu)});
  EXPECT_THAT(result.unjudged, ElementsAre(Pair("t", 1)));
}

TEST(Replay, NamesARuleThatNeedsWhatWasNotRecorded) {
  const Record record = recorded({{.name = "export", .withheld = true}});
  for (const char* rule :
       {"forbid.script = { glob = '*x*' }", "require.env.HOME = true", "require.groups = 'a'",
        "require.--export = 'NONE'", "require.lua = '#job.argv > 9'", "lint = true"}) {
    const auto result = replayed({one_rule(rule)}, {record});
    EXPECT_THAT(result.unjudged, ElementsAre(Pair("r", 1))) << rule;
    EXPECT_EQ(result.summary.total.rejected, 0U) << rule;
  }
}

TEST(Replay, JudgesARuleThatNeverReachesTheMissingFact) {
  const auto result =
      replayed({one_rule("when.gpus = true\nrequire.groups = 'a'")}, {recorded({})});
  EXPECT_THAT(result.unjudged, IsEmpty());
}

TEST(Replay, TakesAStatedFactOnlyWhereTheLineLacksIt) {
  const auto result = replayed({.policy = one_rule("forbid.partition = 'gpu'"),
                                .stated = {{"partition", std::string("gpu")}}},
                               {recorded({}), recorded({}, on_cpu)});
  EXPECT_EQ(result.summary.total.rejected, 1U);
}

TEST(Replay, DoesNotTakeADefaultAccountThatWasNotRecordedForNone) {
  const std::string rule = "require.account = 'chem'";
  Record without_accounting = recorded({});
  without_accounting.components[0].absent = {"account"};
  EXPECT_EQ(replayed({one_rule(rule)}, {recorded({})}).undecided, 1U);
  EXPECT_EQ(replayed({one_rule(rule)}, {without_accounting}).summary.total.rejected, 1U);
  const std::string without_look_up = rule + "\n[site]\nlook_up_defaults = false";
  EXPECT_EQ(replayed({one_rule(without_look_up)}, {recorded({})}).summary.total.rejected, 1U);
}

TEST(Replay, LooksUpGroupsOnlyForAUserWhoIsStillThere) {
  Record of_root = recorded({});
  of_root.stamp->user = "root";
  Record of_nobody = recorded({});
  of_nobody.stamp->user = "no such user";
  const auto result =
      replayed({.policy = one_rule("forbid.groups = 'root'"),
                .today = std::make_unique<CurrentGroupsAndPartitions>(std::nullopt)},
               {of_root, of_nobody});
  EXPECT_EQ(result.summary.total.rejected, 1U);
  EXPECT_EQ(result.undecided, 1U);
}

TEST(Replay, ShowsWhatChangesFromAnOlderPolicy) {
  const auto changes =
      replayed({one_rule("limit.time = { min = 10 }\n[[rule]]\nname = 'q'\ndefault.--qos = 'a'"),
                one_rule("limit.time = { max = 60 }")},
               {recorded({{"time", "5"}}), recorded({{"time", "30"}}), recorded({{"time", "90"}}),
                recorded({{"time", "30"}, {"qos", "b"}})})
          .changes.value();
  EXPECT_EQ(changes.newly_rejected.total.submissions, 1U);
  EXPECT_EQ(changes.newly_accepted.total.submissions, 1U);
  EXPECT_EQ(changes.rewritten_differently, 1U);
}

TEST(Replay, DoesNotCallAnUnjudgedJobNewlyAccepted) {
  const auto changes =
      replayed({one_rule("require.groups = 'a'"), one_rule("require.--time = true")},
               {recorded({})})
          .changes.value();
  EXPECT_EQ(changes.newly_accepted.total.submissions, 0U);
  EXPECT_EQ(changes.not_compared, 1U);
}

TEST(Replay, LeavesOutUpdatesAndTruncatedLines) {
  Record update = recorded({});
  update.stamp->command = "update";
  Record truncated = recorded({});
  truncated.components.clear();
  EXPECT_EQ(replayed({one_rule("require.--time = true")}, {update, truncated}).skipped, 2U);
}

}  // namespace
}  // namespace spolicy
