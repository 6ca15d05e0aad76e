// Whose fault it is when a rule cannot be judged, and what follows for the job.
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

enum class Place : std::uint8_t { command, controller };

struct FaultCase {
  std::string body;
  Place place;
  OnError on_error;
  bool is_refused;
};

TEST(MustHold, WhoseFaultItIsDecidesTheVerdict) {
  using enum Place;
  using enum OnError;
  const std::string sites = "require.comment = { file = 'missing.txt' }\n";
  const std::string jobs = "require.lua = 'job.comment + 1 > 0'\n";
  const std::string unknown = "require.os = 'rocky9'\n";
  const std::string must = "must_hold = true";
  const std::string warn = "level = 'warn'";
  for (const auto& [body, place, on_error, is_refused] : std::vector<FaultCase>{
           {sites, command, allow, false},
           {sites, command, reject, true},
           {sites, controller, allow, false},
           {sites, controller, reject, true},
           {sites + must, command, allow, true},
           {sites + must, controller, allow, true},
           {sites + warn, controller, reject, false},
           {jobs, command, allow, false},
           {jobs, command, reject, true},
           {jobs + must, command, allow, true},
           {jobs, controller, allow, true},
           {jobs + warn, controller, reject, false},
           {unknown, controller, reject, false},
           {unknown + must, command, reject, false},
           {unknown + must, controller, allow, true},
           {"limit.tme = 5\n" + must, command, allow, true},
           {"limit.time = \n" + must, command, allow, true},
           {"limit.time = \n# " + must, command, allow, false},
       }) {
    TimeBudget time(std::chrono::minutes(1));
    const TimeBudget::Running running(time);
    Trial trial(one_rule(body));
    trial.options.knows = [](const Fact& fact) { return fact.name != "os"; };
    if (place == controller) trial.options.request_time = &time;
    trial.run("sbatch --comment=abc");
    EXPECT_EQ(refuses(trial.decision, on_error), is_refused) << body << trial.printed();
  }
}

TEST(MustHold, AnExemptionThatIsInDoubtDoesNotLiftIt) {
  const std::string exemption = "[[rule]]\nname = 'e'\nwhen.os = 'x'\nexempt = true\n";
  for (const bool must_hold : {false, true}) {
    TimeBudget time(std::chrono::minutes(1));
    const TimeBudget::Running running(time);
    Trial trial(exemption + one_rule(std::string("limit.time = { max = 60 }\nmust_hold = ") +
                                     (must_hold ? "true" : "false")));
    trial.options.knows = [](const Fact& fact) { return fact.name != "os"; };
    trial.options.request_time = &time;
    EXPECT_EQ(trial.accepts("-t 90"), !must_hold);
    EXPECT_TRUE(trial.accepts("-t 30"));
  }
}

TEST(MustHold, AJobThatUsesUpTheControllersTimeIsRefusedUnlessTheRuleOnlyWarns) {
  for (const auto& [level, refusals] :
       {std::pair("reject", List{"r"}), std::pair("warn", List{})}) {
    TimeBudget time(std::chrono::milliseconds(0));
    const TimeBudget::Running running(time);
    Trial trial(one_rule(std::string("limit.time = { max = 60 }\nlevel = '") + level + "'"));
    trial.options.request_time = &time;
    EXPECT_EQ(trial.run("sbatch -t 5").rules_at(Level::reject), refusals);
  }
}

TEST(MustHold, IsAnErrorOnARuleThatStopsNoJob) {
  for (const std::string body : {"limit.time = { max = 5 }\nlevel = 'warn'", "exempt = true",
                                 "cap.--time = 5\nlevel = 'audit'"}) {
    EXPECT_EQ(policy_of(one_rule(body + "\nmust_hold = true")).errors.size(), 1U) << body;
  }
}

}  // namespace
}  // namespace spolicy
