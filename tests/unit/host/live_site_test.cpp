#include "spank/host/live_site.hpp"

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "spank/host/system/this_host.hpp"
#include "spank/host/system/users.hpp"

namespace spolicy {
namespace {

std::string answer_text(const Answer& answer) {
  const auto* value = std::get_if<Value>(&answer);
  return value != nullptr ? to_text(*value) : "(no value)";
}

TEST(ThisHost, OsIsTheIdAndTheMajorVersion) {
  EXPECT_EQ(os_name("NAME=\"Rocky\"\nID_LIKE=\"rhel\"\nID=\"rocky\"\nVERSION_ID=\"9.4\"\n"),
            "rocky9");
  EXPECT_EQ(os_name("VERSION_ID='22.04'\r\nID=ubuntu\r\n"), "ubuntu22");
  EXPECT_EQ(os_name("ID=debian\n"), "debian");
  EXPECT_EQ(os_name("VERSION_ID=9\n"), std::nullopt);
}

TEST(Users, AUserWithNoEntryGoesByNumber) {
  EXPECT_EQ(answer_text(user_name(find_user(0), 0)), "root");
  EXPECT_EQ(answer_text(user_name(find_user(54321), 54321)), "54321");
}

TEST(LiveSite, AnswersForANamedUser) {
  Site site = live_site({.user = "root"});
  EXPECT_EQ(answer_text(site.ask(Question::uid, "")), "0");
  EXPECT_THAT(answer_text(site.ask(Question::groups, "")), testing::StartsWith("root"));
  Site stranger = live_site({.user = "no such user"});
  EXPECT_TRUE(std::holds_alternative<Unknown>(stranger.ask(Question::groups, "")));
}

TEST(LiveSite, ReadsTheEnvironmentThatItWasGiven) {
  Site site = live_site({.environment = {{"SLURM_JOB_ID=7", "A=b=c"}}});
  EXPECT_EQ(answer_text(site.ask(Question::in_job, "")), "true");
  EXPECT_EQ(answer_text(site.ask(Question::env, "A")), "b=c");
  EXPECT_TRUE(std::holds_alternative<Absent>(site.ask(Question::env, "PATH")));
}

TEST(LiveSite, TheControllersFactsAreUnknownWithoutLibslurm) {
  EXPECT_TRUE(std::holds_alternative<Unknown>(live_site({}).ask(Question::max_time, "cpu")));
}

TEST(LiveSite, AMissingFunctionOfSlurmsIsAFailure) {
  Site site = live_site({.libslurm = RTLD_DEFAULT});
  EXPECT_TRUE(std::holds_alternative<Failure>(site.ask(Question::max_time, "cpu")));
}

}  // namespace
}  // namespace spolicy
