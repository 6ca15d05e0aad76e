#include "spank/job_desc/controller_visibility.hpp"

#include <gmock/gmock.h>

#include "parser/options/option_table.hpp"
#include "spank/job_desc/field_table.hpp"
#include "spank/policy/load/load.hpp"

namespace spolicy {
namespace {

Policy policy_of_rules(const std::vector<std::string>& bodies) {
  std::string text;
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    text += "[[rule]]\nname = 'r" + std::to_string(index) + "'\n" + bodies[index] + "\n";
  }
  Policy policy = parse_policy({{"policy.toml", text}}, {24, 11}, {}, WithTests::no);
  EXPECT_THAT(policy.errors, testing::IsEmpty()) << text;
  return policy;
}

// How far the controller judges by the first rule.
std::string reach_of(const std::vector<std::string>& bodies) {
  const Policy policy = policy_of_rules(bodies);
  const ControllerVisibility visibility(policy);
  if (visibility.why_client_only(policy.rules.at(0))) return "never";
  return visibility.why_partly_judged(policy.rules.at(0)) ? "partly" : "always";
}

TEST(ControllerVisibility, TheCommonChecksAlwaysRun) {
  for (const char* body :
       {"require = { --time = true, --qos = true }", "forbid.untyped_gpus = true",
        "when.partition = 'gpu'\nrequire.gpus_per_node = { min = 1, max = 4 }",
        "forbid.--nodelist = true", "require.lua = 'job.ntasks % job.nodes == 0'",
        "when.interactive = true\nlimit.time = { max = 60 }", "default.--time = '5'",
        "when.partition = 'long'\nlimit.cpus = { max = 8 }"}) {
    EXPECT_EQ(reach_of({body}), "always") << body;
  }
}

TEST(ControllerVisibility, ARuleOnWhatIsNeverSentNeverRuns) {
  for (const char* body :
       {"lint = true", "default.--export = 'NONE'", "forbid.env.LD_PRELOAD = true",
        "forbid.os = 'x'", "forbid.script = { glob = '*rm*' }", "forbid.--export = true",
        "require.--gres = true", "forbid.--nodelist = 'c1,c2'", "require.lua = 'job.in_job'",
        "require.submit_node.extra.os = true"}) {
    EXPECT_EQ(reach_of({body}), "never") << body;
  }
}

TEST(ControllerVisibility, ARuleOnWhatSlurmFillsInJudgesSomeJobs) {
  for (const char* body : {"require.--ntasks = true", "require.job_name = true",
                           "forbid.command = 'srun'", "limit.components = { max = 2 }",
                           "when.command = ['salloc', 'srun']\nlimit.time = { max = 60 }",
                           "unless.command = 'update'\ncap.--time = 60", "cap.--mem = '4G'"}) {
    EXPECT_EQ(reach_of({body}), "partly") << body;
  }
}

TEST(ControllerVisibility, ARewriteOfAnOptionTurnsOffNoCheckOfIt) {
  EXPECT_EQ(reach_of({"require.--time = true", "cap.--time = '60'"}), "always");
  EXPECT_EQ(reach_of({"require.--mem = true", "set.--mem-per-cpu = '1G'"}), "always");
  const std::string hidden = "when.os = 'x'\nset.--mem-per-cpu = '1G'";
  EXPECT_EQ(reach_of({"require.--mem = true", hidden}), "partly");
  EXPECT_EQ(reach_of({"limit.mem = { max = '1G' }", hidden}), "always");
  EXPECT_EQ(reach_of({"require.--mem = true", hidden + "\nlevel = 'audit'"}), "always");
}

TEST(ControllerVisibility, ALimitClosesACapOnlyIfItIsAsLowAndForTheSameJobs) {
  const std::string cap = "when.partition = 'a'\ncap.--gres = 'gpu:2'";
  const std::string limit = "limit.gpus_per_node = { max = 2 }\n";
  EXPECT_EQ(reach_of({cap, limit}), "always");
  EXPECT_EQ(reach_of({cap, limit + "when.partition = 'a'"}), "always");
  EXPECT_EQ(reach_of({cap, limit + "when.partition = 'b'"}), "partly");
  EXPECT_EQ(reach_of({cap, limit + "level = 'warn'"}), "partly");
  EXPECT_EQ(reach_of({cap, "limit.gpus_per_node = { max = 3 }"}), "partly");
}

TEST(ControllerVisibility, AnExemptionMattersOnlyIfItGuardsACheckThatRuns) {
  const auto waives = [](const std::string& exemption) {
    const Policy policy = policy_of_rules({exemption, "require.--time = true", "lint = true"});
    return ControllerVisibility(policy).waives_checks(policy.rules.at(0));
  };
  EXPECT_TRUE(waives("when.os = 'rocky9'\nexempt = true"));
  EXPECT_TRUE(waives("when.os = 'rocky9'\nexempt = ['r1']"));
  EXPECT_FALSE(waives("when.os = 'rocky9'\nexempt = ['r2']"));
  EXPECT_FALSE(waives("when.groups = 'admins'\nexempt = true"));
}

TEST(OptionFields, EachNamesAnOptionOfSlurm) {
  for (const OptionField& field : all_option_fields()) {
    // Only a client of the API can ask for these.
    if (field.encoding == Encoding::other_tres && field.option != "tres-per-task") continue;
    EXPECT_NE(find_option(field.option), nullptr) << field.option;
  }
}

}  // namespace
}  // namespace spolicy
