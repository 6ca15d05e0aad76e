#include "spank/host/audit/audit.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "spank/host/audit/record.hpp"
#include "spank/policy/decide.hpp"
#include "spank/policy/facts/stated_site.hpp"
#include "spank/policy/load/load.hpp"

namespace spolicy {
namespace {

using testing::HasSubstr;
using testing::Not;

Policy audited_policy(const std::string& text) {
  const auto lua_file = [](const std::string&) {
    return FileText("function token(job) return job['env.' .. 'TOKEN'] end");
  };
  Policy policy = parse_policy({{"p.toml", text}}, {24, 11}, lua_file, WithTests::no);
  EXPECT_THAT(policy.errors, testing::IsEmpty());
  return policy;
}

std::string line_under(const Policy& policy, std::vector<Component> components) {
  const Submission submission{.release = {24, 11},
                              .argv = {"sbatch", "job.sh", "hunter2"},
                              .first_operand = 1,
                              .script = Script{"job.sh", "#!/bin/sh\nlogin hunter2\n"},
                              .script_args = {"hunter2"},
                              .components = std::move(components)};
  Site site = stated_site({{"user", std::string("ada")}, {"env.TOKEN", std::string("hunter2")}});
  PolicyCache cache;
  const Decision decision =
      decide(policy, submission, site, {.cache = &cache, .report = FactReport::all});
  return audit_line(audit_record(decision, submission, policy, cache, site, OnError::allow));
}

TEST(Audit, WithholdsEveryWayThatASecretCanTake) {
  const Component job{{{"export", "KEY=hunter2"}, {"wrap", "login hunter2"}}};
  for (const char* rule : {
           "set.--comment = '{env.TOKEN}'",
           "set.--comment = '{--export}'",
           "set.--account = '{wrap}'",
           "add.--constraint = '{script_args}'",
           "set.--comment = { lua = 'job.argv[3]' }",
           "set.--comment = { lua = 'token(job)' }\n[site]\nlua = 'site.lua'",
           "set.--comment = '{env.TOKEN}'\n[[rule]]\nname = 'b'\nset.--job-name = '{comment}'",
           "set.--qos = '{env.TOKEN}'\n[[rule]]\nname = 'b'\nrequire.qos = 'normal'",
           "require.--export = 'NONE'",
           "require.env.TOKEN = 'x'",
           "forbid.script = { glob = '*login*' }",
           "require.--time = true\nhint = '{argv}'",
       }) {
    const auto line =
        line_under(audited_policy(std::string("[[rule]]\nname = 'a'\n") + rule), {job});
    EXPECT_THAT(line, HasSubstr(R"("rule":"a")")) << rule;
    EXPECT_THAT(line, Not(HasSubstr("hunter2"))) << rule;
  }
}

TEST(Audit, ALineForAReleaseThatCannotBeWrittenBackIsDamaged) {
  std::string line = line_under(audited_policy(""), {{}});
  EXPECT_TRUE(std::holds_alternative<Record>(parse_record(line)));
  line.replace(line.find("24.11"), 2, "04");
  EXPECT_TRUE(std::holds_alternative<Failure>(parse_record(line)));
}

TEST(Audit, KeepsMessagesAndValuesThatHoldNoSecret) {
  const Policy policy = audited_policy(R"(
    [[rule]]
    name = "label"
    set.--comment = { lua = "job.user .. '!'" }
    [[rule]]
    name = "time"
    require.--time = true
    message = "No time, {user}.")");
  const std::string line = line_under(policy, {{}});
  EXPECT_THAT(line, HasSubstr(R"("value":"ada!")"));
  EXPECT_THAT(line, HasSubstr("No time, ada."));
}

TEST(Audit, AnyLineFitsIsAsciiAndOpensAgain) {
  const Policy policy =
      audited_policy("[[rule]]\nname = 'a'\nwhen.comment = true\nmessage = '{comment}'");
  EXPECT_TRUE(rc::check([&policy](const std::string& piece) {
    std::string comment = "c";
    for (int left = *rc::gen::inRange(0, 200); left > 0; --left) comment += piece;
    const std::vector<Component> job(*rc::gen::inRange<std::size_t>(1, 20),
                                     Component{{{"comment", comment}}});
    const std::string line = line_under(policy, job);
    RC_ASSERT(line.size() <= longest_audit_line);
    RC_ASSERT(std::ranges::all_of(line, [](char byte) { return byte >= ' ' && byte <= '~'; }));
    const Record record = std::get<Record>(parse_record(line));
    RC_ASSERT(record.findings.at(0).rule == "a");
    RC_ASSERT(record.components.size() == (record.stamp->truncated ? 0 : job.size()));
  }));
}

TEST(Audit, AValueIsWholeOrWithheld) {
  const std::string nodes(5000, 'n');
  const auto line = line_under({}, {Component{{{"exclude", nodes}, {"time", "5"}}}});
  const auto given = std::get<Record>(parse_record(line)).components.at(0).given;
  ASSERT_EQ(given.size(), 2U);
  EXPECT_TRUE(given[0].withheld);
  EXPECT_EQ(given[0].text, std::nullopt);
  EXPECT_EQ(given[1].text, "5");
}

TEST(Audit, IsOnlyPreparedForWhereThePolicyCanAskForIt) {
  const std::string rule = "[[rule]]\nname = 'a'\nrequire.--time = true\n";
  EXPECT_FALSE(may_audit(audited_policy(rule)));
  EXPECT_TRUE(may_audit(audited_policy(rule + "level = 'audit'")));
  EXPECT_TRUE(may_audit(audited_policy("site.audit = true")));
  EXPECT_TRUE(may_audit(audited_policy("site.mode = 'audit'")));
  EXPECT_FALSE(may_audit(audited_policy("site.mode = 'off'\nsite.audit = true")));
}

}  // namespace
}  // namespace spolicy
