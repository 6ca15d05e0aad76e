#include "parser/refusals/refused_line.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "parser/refusals/guesses.hpp"
#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

std::string first_meant(const std::string& option, const std::string& value) {
  const auto meant = meant_values(option, value);
  return meant.empty() ? "" : meant.back().value.value_or("");
}

TEST(RefusedLine, ConvertsSizesAndTimesExactly) {
  EXPECT_EQ(first_meant("mem", "0.1T"), "104858M");
  EXPECT_EQ(first_meant("mem", "2,5gb"), "2560M");
  EXPECT_EQ(first_meant("mem", "16,000"), "16000M");
  EXPECT_EQ(first_meant("mem", "8.0G"), "8G");
  EXPECT_EQ(first_meant("time", "0.1h"), "00:06:00");
  EXPECT_EQ(first_meant("time", "1d2h3m4s"), "1-02:04:00");
  EXPECT_EQ(first_meant("time", "1d-12:00:00"), "1-12:00:00");
}

// A size or a time of 0 would ask for everything.
TEST(RefusedLine, GuessesNothingFromAZeroOrAnUnclearValue) {
  for (const char* size : {"0.0G", "4GPU", "99999999999999999999999G", "-1"})
    EXPECT_EQ(first_meant("mem", size), "") << size;
  for (const char* time : {"0h", "1.5", "1-12.30", "h"})
    EXPECT_EQ(first_meant("time", time), "") << time;
}

TEST(RefusedLine, NamesALineOfTheScriptForAnyRefusedDirective) {
  EXPECT_TRUE(rc::check([] {
    const auto piece =
        rc::gen::element<std::string>("--mem", "--time", "-t", "-J", "--wrap", "--ntask", "--hold",
                                      "-", "--", "=", " ", " ", "1", ".5", "G", "h", ",", ":", "'",
                                      "\"", "$N", "{", "\\", "\u2013", "\u00A0", "\n#SBATCH ", "x");
    const std::string lines =
        "#SBATCH " + join(*rc::gen::container<std::vector<std::string>>(piece), "") + "\n";
    const Invocation invocation = invocation_of("sbatch job.sh");
    const ParseResult result = result_of(invocation, lines);
    const auto* refusal = std::get_if<Refusal>(&result);
    if (refusal == nullptr) return;
    const Script script{"job.sh", "#!/bin/sh\n" + lines};
    const auto line =
        explain_line(*refusal, invocation, script, {[](const auto&) { return Refusal{}; }});
    RC_ASSERT(line && !line->message.empty());
    const Origin& origin = line->origins.back();
    RC_ASSERT(origin.line >= 2U && origin.start + origin.length <= script.text.size());
  }));
}

}  // namespace
}  // namespace spolicy::test
