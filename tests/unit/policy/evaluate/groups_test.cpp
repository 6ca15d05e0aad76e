#include "spank/policy/evaluate/groups.hpp"

#include "parser/values/text.hpp"
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

// A user in "physics" and "Staff". It gives no more groups than it must.
struct GroupTrial : Trial {
  explicit GroupTrial(const std::string& body)
      : Trial(one_rule(body), {}, {{"groups.txt", "art\nphysics # since May\n"}}) {}

  Answer ask(Question question, std::string_view key) override {
    if (question != Question::groups) return Trial::ask(question, key);
    const List groups{"physics", "Staff"};
    asked_for_all = asked_for_all || key.empty();
    if (key.empty()) return Value{groups};
    const auto found = std::ranges::find_first_of(groups, split(key, '\n'));
    return Value{found == groups.end() ? List{} : List{*found}};
  }

  bool asked_for_all = false;
};

TEST(Groups, AreAllAskedForOnlyWhereNamesCannotDo) {
  struct Case {
    std::string rule;
    std::string options;
    bool accepted;
    bool needs_all;
  };
  for (const auto& [rule, options, accepted, needs_all] : std::vector<Case>{
           {"require.groups = ['art', 'physics']", "", true, false},
           {"require.groups = 'art'", "", false, false},
           {"forbid.groups = 'Staff'", "", false, false},
           {"forbid.groups = 'staff'", "", true, false},
           {"require.groups = { file = 'groups.txt' }", "", true, false},
           {"require.groups = '{account}'", "-A physics", true, false},
           {"require.groups = '{account}'", "-A art", false, false},
           {"require.groups = '{account}'", "", true, false},
           {"forbid.groups = '{account}'", "", true, false},
           {"require.groups = '{features}'", "-C 'art&physics'", true, false},
           {"require.partition = '{groups}'", "-p art", false, false},
           {"require.account = '{groups}'", "-A physics", true, false},
           {"require.account = '{groups}'", "-A staff", true, true},
           {"require.groups = { glob = 'phys*' }", "", true, true},
           {"limit.groups = 'physics'", "", false, true},
       }) {
    GroupTrial trial(rule);
    trial.options.quick_messages = true;  // Otherwise a refusal lists the groups.
    EXPECT_EQ(trial.accepts(options), accepted) << rule << " " << options;
    EXPECT_EQ(trial.asked_for_all, needs_all) << rule << " " << options;
  }
}

TEST(Groups, MessagesNameTheGroupsOfTheRule) {
  EXPECT_THAT(GroupTrial("require.groups = 'art'").run("sbatch").printed(),
              testing::HasSubstr("the user's group must be \"art\""));
  EXPECT_THAT(GroupTrial("forbid.groups = ['art', 'Staff']").run("sbatch").printed(),
              testing::HasSubstr("the user's group is \"Staff\", which is not allowed"));
}

TEST(Groups, BearOnARefusalOnlyThroughItsRuleOrAnExemption) {
  const auto bear = [](const std::string& rules) {
    GroupTrial trial(rules);
    return is_refused_for_groups(trial.policy, trial.run("sbatch").decision);
  };
  const std::string two_rules = "require.--time = true\n[[rule]]\nname = 'g'\n";
  EXPECT_TRUE(bear("require.groups = 'art'"));
  EXPECT_TRUE(bear(two_rules + "when.groups = 'art'\nexempt = true"));
  EXPECT_FALSE(bear(two_rules + "require.groups = 'physics'"));
}

}  // namespace
}  // namespace spolicy
