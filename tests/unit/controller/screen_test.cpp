#include "spank/controller/screen.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <set>

#include "parser/text.hpp"
#include "spank/controller/description.hpp"
#include "spank/controller/live_policy.hpp"
#include "tests/unit/controller/any_job.hpp"
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

constexpr auto entries = std::to_array<std::string_view>({
    "partition = 'gpu'",
    "partition = ['cpu', 'hidden']",
    "--partition = true",
    "time = { max = 60 }",
    "time = { above = 5, below = 61 }",
    "time = { max = '{partition_info.max_time}' }",
    "--time = true",
    "--time = false",
    "nodes = { min = 2 }",
    "nodes = [1, 4]",
    "nodes = { below = '{partition_info.max_nodes}' }",
    "ntasks = { min = '{gpus}', max = 4 }",
    "ntasks = '{nodes}'",
    "cpus = { glob = '?' }",
    "gpus = true",
    "mem = { max = '4G' }",
    "mem = 'unlimited'",
    "cpus_per_gpu = { max = 2 }",
    "gpu_types = 'a100'",
    "gpu_types = ['a100', 'v100']",
    "gpu_types = false",
    "features = { glob = 'el*' }",
    "qos = 'high'",
    "qos = '{partition_info.allow_qos}'",
    "account = ['x', '{comment}']",
    "account = { regex = '[a-z]{2}[0-9]{4}' }",
    "--account = { file = 'accounts.txt' }",
    "job_name = { glob = 'train-*' }",
    "array_size = { max = 5 }",
    "host = 'login[1-2]'",
    "interactive = true",
    "site_tier = 'basic'",
    "--site-urgent = true",
    "today = { min = 2020-01-01 }",
});

std::string any_clause(Dice& dice, bool with_lua) {
  List chosen;
  std::set<std::string_view> facts;
  do {
    const std::string_view entry = dice.pick(entries);
    if (facts.insert(entry.substr(0, entry.find(' '))).second) chosen.emplace_back(entry);
  } while (dice.one_in(3));
  if (with_lua && dice.one_in(4)) chosen.emplace_back("lua = 'job.nodes > 1'");
  return "{ " + join(chosen, ", ") + " }";
}

std::string any_policy(Dice& dice, bool with_lua) {
  std::string text = options_of_any_job;
  for (int rule = 0; rule == 0 || dice.one_in(2); ++rule) {
    text += fmt::format("[[rule]]\nname = 'r{}'\nmessage = 'no'\n", rule);
    if (dice.one_in(4)) text += "level = 'audit'\n";
    const std::string_view needed = dice.pick({"when", "require", "limit", "forbid"});
    for (const std::string_view key : {"when", "unless", "require", "limit", "forbid"}) {
      if (key != needed && !dice.one_in(4)) continue;
      std::string clauses = any_clause(dice, with_lua && key != "limit");
      if (key != "limit" && key != "forbid" && dice.one_in(3)) {
        clauses = fmt::format("[{}, {}]", clauses, any_clause(dice, with_lua));
      }
      text += fmt::format("{} = {}\n", key, clauses);
    }
  }
  return text;
}

Decision decide_as_described(const Sight& sight, SentJob& sent, Release release) {
  const Description description = describe_submission(sent.job_desc(), sight, release);
  return decide(sight.policy(), description.candidates.front().submission, sent.site(),
                {.runs = [&](const Rule& rule) { return sight.runs(rule); },
                 .knows = [&](const Fact& fact) { return sight.knows(fact, description.doubts); }});
}

TEST(Screen, ClearsNoJobWithAFindingAndEveryJobThatPlainlyPasses) {
  int cleared = 0;
  int found = 0;
  EXPECT_TRUE(rc::check([&] {
    Dice dice;
    for (int round = 0; round < 10; ++round) {
      const bool with_lua = dice.one_in(4);
      const std::string text = any_policy(dice, with_lua);
      PreparedPolicy prepared(policy_of(text, {{"accounts.txt", "root\nab1234\n"}}));
      if (!prepared.policy.errors.empty()) RC_FAIL(to_text(prepared.policy.errors.front()));
      for (int job = 0; job < 10; ++job) {
        const AnyJob any(dice);
        SentJob sent(any.message, any.fields);
        const Decision decision = decide_as_described(prepared.sight, sent, any.release);
        const bool passes = std::ranges::all_of(
            decision.outcomes, [](Outcome outcome) { return outcome <= Outcome::passed; });
        const bool clears = prepared.screen.clears(sent.job_desc(), sent.at_hand(), any.release);
        if (clears ? !decision.findings.empty() : passes && !with_lua) {
          RC_FAIL(fmt::format("clears = {} for {} under\n{}", clears, any.shown, text));
        }
        cleared += clears ? 1 : 0;
        found += decision.findings.empty() ? 0 : 1;
      }
    }
  }));
  EXPECT_GT(cleared, 2000);
  EXPECT_GT(found, 2000);
}

bool clears(const std::string& policy, SentJob& sent) {
  return PreparedPolicy(policy_of(policy)).screen.clears(sent.job_desc(), sent.at_hand(), {24, 11});
}

bool clears(const std::string& policy, const JobMessage& message = bare_message()) {
  SentJob sent(message);
  return clears(policy, sent);
}

TEST(Screen, LeavesAJobThatMustBeRecorded) {
  const std::string warning = one_rule("level = 'warn'\nrequire.--time = true");
  EXPECT_TRUE(clears(warning));
  EXPECT_FALSE(clears("site.mode = 'audit'\n" + warning));
  EXPECT_FALSE(clears("site.audit = true"));
}

TEST(Screen, LeavesAJobThatMayMeetAFault) {
  JobMessage message = bare_message();
  const std::string name(longest_text_for_regex + 1, 'a');
  message.name = message_text(name.c_str());
  EXPECT_FALSE(clears(one_rule("level = 'warn'\nforbid.job_name = { regex = 'b' }"), message));
  EXPECT_FALSE(clears(one_rule("level = 'warn'\nrequire.lua = 'true'")));
  EXPECT_FALSE(clears(one_rule("limit.tiem = 5")));
}

TEST(Screen, HoldsASiteOptionAgainstItsMatch) {
  const std::string policy = "option.tier = { value = 'TIER', help = 'tier', match = 'gold' }";
  SentJob gold(bare_message(), "spank_job_env = {'SITE_TIER=gold'}");
  SentJob tin(bare_message(), "spank_job_env = {'SITE_TIER=tin'}");
  EXPECT_TRUE(clears(policy, gold));
  EXPECT_FALSE(clears(policy, tin));
}

TEST(Screen, LooksNoUserUp) {
  const std::string policy = one_rule("require.user = 'root'");
  SentJob sent(bare_message(), "user_id = 0");
  EXPECT_FALSE(clears(policy, sent));
  sent.site().ask(Question::user, {});
  EXPECT_TRUE(clears(policy, sent));
}

TEST(Screen, LeavesAListThatItCannotWalk) {
  const std::string policy = one_rule("forbid.partition = 'gpu'\nforbid.qos = 'high'");
  const auto clears_list = [&](char* JobMessage::*field, const std::string& list) {
    JobMessage message = bare_message();
    message.*field = message_text(list.c_str());
    return clears(policy, message);
  };
  EXPECT_TRUE(clears_list(&JobMessage::partition, "a,b"));
  EXPECT_FALSE(clears_list(&JobMessage::partition, "a,gpu"));
  EXPECT_FALSE(clears_list(&JobMessage::partition, ","));
  EXPECT_FALSE(clears_list(&JobMessage::partition, std::string(300, 'a')));
  EXPECT_FALSE(clears_list(&JobMessage::qos, "low,high"));
}

}  // namespace
}  // namespace spolicy
