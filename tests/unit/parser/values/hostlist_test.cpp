#include "parser/values/hostlist.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>
#include <string>

namespace spolicy {
namespace {

TEST(Hostlist, CountsEachHostOnce) {
  EXPECT_EQ(count_hosts("c[1-3]"), 3);
  EXPECT_EQ(count_hosts("c[1-3,2-5],c4 vis"), 6);
  EXPECT_EQ(count_hosts("n1[0-5],n[10-16]"), 7);
  EXPECT_EQ(count_hosts("rack[1-4]n[01-10]"), 40);
  EXPECT_EQ(count_hosts("n[1-3]-ib"), 3);
  EXPECT_EQ(count_hosts(""), 0);
}

TEST(Hostlist, KeepsPaddedNumbersApart) {
  EXPECT_TRUE(contains_host("login[01-04]", "login03"));
  EXPECT_FALSE(contains_host("login[01-04]", "login3"));
  EXPECT_FALSE(contains_host("login[1-4]", "login03"));
  EXPECT_TRUE(contains_host("n[08-100]", "n100"));
  EXPECT_FALSE(contains_host("login", "login1"));
}

TEST(Hostlist, ContainsAnotherListOnlyIfItHasAllItsHosts) {
  EXPECT_TRUE(contains_hosts("c[1-5],c[6-12]", "c[4-11]"));
  EXPECT_FALSE(contains_hosts("c[1-5],c[7-12]", "c[4-11]"));
}

TEST(Hostlist, CountsAHugeRangeWithoutExpandingIt) {
  EXPECT_EQ(count_hosts("n[1-999999999999999999]"), 999'999'999'999'999'999);
  EXPECT_TRUE(contains_host("n[1-999999999999]", "n123456789"));
  EXPECT_EQ(count_hosts("a[1-999999999]b[1-999999999]"), std::nullopt);
}

TEST(Hostlist, ReadsTheNumbersOfARangeAsStrtoulDoes) {
  EXPECT_EQ(count_hosts("n[1-+8],m[1- 2],k[3-]"), 11);
  EXPECT_TRUE(contains_hosts("n[+1-3],n[4/-5]", "n[01-05]"));
  EXPECT_TRUE(names_only_hosts("n[4/-5]"));
  EXPECT_FALSE(names_only_hosts("n[4-5],feature{ib}"));
}

TEST(Hostlist, CountsAListThatIsTooLargeToExpand) {
  EXPECT_EQ(count_hosts("a[1-60000]b[1-60000]-ib"), 3'600'000'000);
}

TEST(Hostlist, GivesNothingForAMalformedList) {
  for (const char* list :
       {"c[1-3", "c1]", "c[3-1]", "c[]", "c[a-b]", "c[1-99999999999999999999]"}) {
    EXPECT_EQ(count_hosts(list), std::nullopt) << list;
  }
}

TEST(Hostlist, AgreesWithWritingEveryHostOut) {
  EXPECT_TRUE(rc::check([] {
    std::string list;
    std::set<std::string> hosts;
    for (int name = *rc::gen::inRange(1, 6); name > 0; --name) {
      const std::string prefix = *rc::gen::element("n", "n1", "n0", "gpu");
      const int width = *rc::gen::inRange(1, 4);
      const int first = *rc::gen::inRange(0, 120);
      const int last = first + *rc::gen::inRange(0, 120);
      list += fmt::format("{}[{:0{}}-{}],", prefix, first, width, last);
      for (int number = first; number <= last; ++number) {
        hosts.insert(fmt::format("{}{:0{}}", prefix, number, width));
      }
    }
    RC_ASSERT(count_hosts(list).value() == static_cast<Count>(hosts.size()));
    const std::string host = fmt::format("n{:02}", *rc::gen::inRange(0, 200));
    RC_ASSERT(contains_host(list, host) == hosts.contains(host));
  }));
}

}  // namespace
}  // namespace spolicy
