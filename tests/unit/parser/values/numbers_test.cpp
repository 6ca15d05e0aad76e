#include "parser/values/numbers.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <string>
#include <tuple>

namespace spolicy {
namespace {

TEST(Time, TakesEachOfSlurmsForms) {
  for (const auto& [text, minutes] : {std::pair{"90", 90},
                                      {"24:00", 24},
                                      {"1:01", 2},
                                      {"2:00:00", 120},
                                      {"1-", 1440},
                                      {"1-2", 1560},
                                      {"1-2:3", 1563},
                                      {"1-0:0:1", 1441}}) {
    EXPECT_EQ(parse_time(text), Minutes::of(minutes)) << text;
  }
  for (const auto* text : {"0", "0:00", "-1", "Infinite", "UNLIMITED"}) {
    EXPECT_EQ(parse_time(text), Minutes::everything()) << text;
  }
  for (const auto* text : {"", "1h", "1.5", ":5", "5:", "1:2:3:4", "1:2-3", "1--2", " 5", "-"}) {
    EXPECT_EQ(parse_time(text), std::nullopt) << text;
  }
}

TEST(Size, TakesEachOfSlurmsUnits) {
  for (const auto& [text, size] :
       {std::pair{"100", 100}, {"2g", 2048}, {"2GB", 2048}, {"1025K", 2}, {"1T", 1 << 20}}) {
    EXPECT_EQ(parse_memory(text), Mebibytes::of(size)) << text;
  }
  EXPECT_EQ(parse_memory("0G"), Mebibytes::everything());
  for (const auto* text : {"", "1.5G", "2Gi", "G", "-1", "1b", "99999999999999999999"}) {
    EXPECT_EQ(parse_memory(text), std::nullopt) << text;
  }
}

TEST(Nodes, TakeRangesSuffixesAndLists) {
  for (const auto& [text, least, most] : {std::tuple{"4", 4, 4},
                                          {"2-8", 2, 8},
                                          {"1k", 1024, 1024},
                                          {"-4", 1, 4},
                                          {"2-0", 2, 2},
                                          {"8,2-3", 2, 8},
                                          {"2-9:2", 2, 8}}) {
    const auto range = parse_node_range(text).value();
    EXPECT_EQ(std::pair(range.least, range.most), (std::pair<Count, Count>(least, most))) << text;
  }
  for (const auto* text : {"", "x", "4-2", "2-", "1.0", "1:2", "1,x"}) {
    EXPECT_FALSE(parse_node_range(text)) << text;
  }
}

TEST(Values, AreReadBackAsTheyAreWritten) {
  EXPECT_TRUE(rc::check([] {
    const Count count = *rc::gen::inRange<Count>(1, 30'000'000);
    RC_ASSERT(parse_time(to_text(Minutes::of(count))) == Minutes::of(count));
    const auto size = Mebibytes::of(count << *rc::gen::element(0, 10, 20));
    RC_ASSERT(parse_memory(to_text(size)) == size);
  }));
  EXPECT_EQ(to_text(Minutes::of(2880)), "2-00:00:00");
  EXPECT_EQ(to_text(Mebibytes::of(4096)), "4G");
}

TEST(Values, ALeadingNumberIsWhatStrtollFinds) {
  EXPECT_TRUE(rc::check([] {
    const auto text =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("0199999 \t+-x")));
    char* end = nullptr;
    const Count expected = std::strtoll(text.c_str(), &end, 10);
    const auto [number, rest] = leading_number(text);
    RC_ASSERT(number.value_or(0) == expected);
    RC_ASSERT(std::string(rest) == end);
  }));
}

}  // namespace
}  // namespace spolicy
