#include "parser/values/resources.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace spolicy {
namespace {

std::string listed(const std::vector<Resource>& resources) {
  std::string text;
  for (const auto& each : resources) {
    text += fmt::format("{} {} {};", each.name, each.type.value_or("-"), each.count);
  }
  return text;
}

TEST(Resources, ReadsEverySpellingOfGres) {
  EXPECT_EQ(listed(parse_gres("gpu,gpu:12,gpu:a100,gpu:a100:2,gpu:0")),
            "gpu - 1;gpu - 12;gpu a100 1;gpu a100 2;gpu - 0;");
  EXPECT_EQ(listed(parse_gres("gres:gpu:2,gres/gpu:v100=3")), "gpu - 2;gpu v100 3;");
  EXPECT_EQ(listed(parse_gres("NONE")), "");
}

TEST(Resources, TellsATypeThatStartsWithDigitsFromACount) {
  EXPECT_EQ(listed(parse_gres("gpu:2080ti,gpu:1g.5gb,gpu:3090:2,tmp:2k,tmp:2KB,tmp:1GiB")),
            "gpu 2080ti 1;gpu 1g.5gb 1;gpu 3090 2;tmp - 2048;tmp - 2000;tmp - 1073741824;");
}

TEST(Resources, StopsAHugeCountAtTheLargest) {
  EXPECT_EQ(listed(parse_gres("gpu:99999999999999999999p")), "gpu - 9223372036854775807;");
}

TEST(Resources, ReadsTheGpuOptions) {
  EXPECT_EQ(listed(parse_gpus("4,a100,v100:2")), "gpu - 4;gpu a100 1;gpu v100 2;");
}

TEST(Resources, PicksOneKindFromTresPerTask) {
  constexpr std::string_view text = "cpu=4,gres/gpu:a100=2,license/matlab:3,gres:fpga:1";
  EXPECT_EQ(listed(parse_tres(text, "gres")), "gpu a100 2;fpga - 1;");
  EXPECT_EQ(listed(parse_tres(text, "license")), "matlab - 3;");
  EXPECT_EQ(listed(parse_tres(text, "cpu")), "cpu - 4;");
}

TEST(Resources, ReadsLicenses) {
  EXPECT_EQ(listed(parse_licenses("matlab,ansys@db:4;power(n[1,3]):2")),
            "matlab - 1;ansys@db - 4;power - 2;");
  EXPECT_EQ(listed(parse_licenses("a:2|b=3")), "a - 2;b - 3;");
}

}  // namespace
}  // namespace spolicy
