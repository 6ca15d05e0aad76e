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
  EXPECT_EQ(listed(parse_gres("gpu,gpu:12,gpu:a100,gpu:a100:2,gpu:0", v24_11)),
            "gpu - 1;gpu - 12;gpu a100 1;gpu a100 2;gpu - 0;");
  EXPECT_EQ(listed(parse_gres("gres:gpu:2,gres/gpu:v100=3", v24_11)), "gpu - 2;gpu v100 3;");
  EXPECT_EQ(listed(parse_gres("NONE", v24_11)), "");
}

TEST(Resources, TellsATypeThatStartsWithDigitsFromACount) {
  EXPECT_EQ(listed(parse_gres("gpu:2080ti,gpu:1g.5gb,gpu:3090:2,tmp:2k,tmp:2KB,tmp:1GiB", v24_11)),
            "gpu 2080ti 1;gpu 1g.5gb 1;gpu 3090 2;tmp - 2048;tmp - 2000;tmp - 1073741824;");
}

TEST(Resources, StopsAHugeCountAtTheLargest) {
  EXPECT_EQ(listed(parse_gres("gpu:9999999999999999999", v24_11)), "gpu - 9223372036854775807;");
}

TEST(Resources, ReadsTheGpuOptions) {
  EXPECT_EQ(listed(gres_in_option("gpus", "4,a100,v100:2", v24_11)),
            "gpu - 4;gpu a100 1;gpu v100 2;");
}

TEST(Resources, PicksOneKindFromTresPerTask) {
  constexpr std::string_view text = "cpu=4,gres/gpu:a100=2,license/matlab:3,gres:fpga:1";
  EXPECT_EQ(listed(parse_tres(text, "gres", v24_11)), "gpu a100 2;fpga - 1;");
  EXPECT_EQ(listed(parse_tres(text, "license", v24_11)), "matlab - 3;");
  EXPECT_EQ(cpus_in_tres(text, v24_11), 4);
}

// agreement/test_controller_values.py sends such spellings to Slurm.
TEST(Resources, ReadsOddSpellingsAsEachReleaseDoes) {
  struct Case {
    std::string_view option, text, in_22_05, in_24_11;
  };
  for (const auto& [option, text, older, newer] : std::initializer_list<Case>{
           {"gres", "gpu:+4", "gpu - 4;", "gpu +4 1;"},
           {"gres", "gpu:a100: 4", "gpu a100 4;", "gpu a100: 4 1;"},
           {"gres", "gpu:-18446744073709551612", "gpu - 4;", "gpu -18446744073709551612 1;"},
           {"gres", "gpu:k", "", "gpu k 1;"},
           {"gres", "gpu:16384p", "", ""},
           {"gres", "gpu:a=0", "gpu a=0 1;", ""},
           {"gres", "gpu:4,gpu:0,gpu:2", "gpu - 2;", "gpu - 2;"},
           {"gres", "gpu:4,5,gpu:1", "gpu - 1;5 - 1;", "gpu - 4;"},
           {"gres", "gpu:a100:1,gpu:01001:4", "gpu a100 4;", "gpu a100 4;"},
           {"gpus-per-task", "4,1", "gpu - 1;", "gpu - 4;"},
           {"gpus-per-task", "+2k", "gpu - 2048;", "gpu - 2;"},
           {"tres-per-task", "gres:gpu:4,GRES:gpu:1", "gpu - 4;", "gpu - 4;"},
           {"tres-per-task", "xgresgpu:4", "", "gpu - 4;"},
       }) {
    EXPECT_EQ(listed(without_repeats(gres_in_option(option, text, v22_05))), older) << text;
    EXPECT_EQ(listed(without_repeats(gres_in_option(option, text, v24_11))), newer) << text;
  }
}

TEST(Resources, TakesTheFirstCpusOfTresPerTask) {
  EXPECT_EQ(cpus_in_tres("cpu=8,cpu=1", v24_11), 8);
  EXPECT_EQ(cpus_in_tres("CPU14", v24_11), 4);
  EXPECT_EQ(cpus_in_tres("CPU=2,cpu14", v26_05), 14);
  EXPECT_EQ(cpus_in_tres("cpu=8,CPU:+2", v23_11), 2);
}

TEST(Resources, ReadsLicenses) {
  EXPECT_EQ(listed(parse_licenses("a:+9,b: 9,c:,d:4294967305,e:-4294967287")),
            "a - 9;b - 9;c - 0;d - 9;e - 9;");
  EXPECT_EQ(listed(parse_licenses("matlab,ansys@db:4;power(n[1,3]):2")),
            "matlab - 1;ansys@db - 4;power - 2;");
  EXPECT_EQ(listed(parse_licenses("a:2|b=3")), "a - 2;b - 3;");
}

}  // namespace
}  // namespace spolicy
