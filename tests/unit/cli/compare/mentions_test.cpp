#include "spank/cli/compare/mentions.hpp"

#include <gmock/gmock.h>

#include "spank/policy/load/load.hpp"

namespace spolicy {
namespace {

TEST(Mentions, FindsTheValuesThatAFilterOrAPolicyComparesWith) {
  struct Case {
    std::string lua, rule, topic;
    List names;
    std::vector<Count> numbers;
  };
  for (const auto& [lua, rule, topic, names, numbers] : std::initializer_list<Case>{
           {"if job_desc.time_limit > 2880 then end", "", "time", {}, {2880}},
           {"if job_desc.partition == 'gpu' then end", "", "partition", {"gpu"}, {}},
           {"if job_desc.mail_user == '%u@x.org' then end", "", "mail-user", {"%u@x.org"}, {}},
           {"if job_desc.name ~= 'my job (1)' then end", "", "job-name", {"my job (1)"}, {}},
           {"if job_desc.min_nodes > 4 then end", "", "nodes", {}, {4}},
           {"if job_desc.min_mem_per_cpu > 4000 then end", "", "mem", {}, {4000}},
           {"", "limit.time.max = '1-0'", "time", {}, {1440}},
           {"", "limit.gpus_per_node.max = 4", "gpus", {}, {4}},
           {"", "require.qos = ['long', 'short']", "qos", {"long", "short"}, {}},
       }) {
    const std::string text = rule.empty() ? "" : "[[rule]]\nname = 'r'\n" + rule;
    const Policy policy = parse_policy({{"policy.toml", text}}, v24_11, {}, WithTests::no);
    PolicyCache cache;
    const Mentions found = mentions_in({lua}, policy, cache);
    ASSERT_TRUE(found.contains(topic)) << lua << rule;
    EXPECT_THAT(found.at(topic).names, testing::IsSupersetOf(names)) << lua << rule;
    EXPECT_THAT(found.at(topic).numbers, testing::IsSupersetOf(numbers)) << lua << rule;
    EXPECT_FALSE(found.contains("licenses")) << lua << rule;
  }
}

TEST(Mentions, OneOptionStandsForAllThatAskForTheSameThing) {
  EXPECT_EQ(topic_of("gpus-per-socket"), "gpus");
  EXPECT_EQ(topic_of("mem-per-cpu"), "mem");
  EXPECT_EQ(topic_of("ntasks"), "cpus-per-task");
  EXPECT_EQ(topic_of("comment"), "comment");
}

}  // namespace
}  // namespace spolicy
