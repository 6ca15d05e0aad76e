#include "spank/cli/common/installation.hpp"

#include <gtest/gtest.h>

namespace spolicy {
namespace {

TEST(Installation, LooksForThePolicyWhereThePluginDoes) {
  Installation installation{.slurm_conf = "/opt/slurm/etc/slurm.conf"};
  EXPECT_EQ(installation.policy(), "/opt/slurm/etc/site-policy.toml");
  installation.slurm_conf = "/run/slurm/conf/slurm.conf";
  EXPECT_EQ(installation.policy(), "/etc/slurm/site-policy.toml");
  installation.stack.lines = {{.plugin = "other.so", .arguments = {"policy=/other"}},
                              {.plugin = "/lib/site_policy.so", .arguments = {"policy=/ours"}}};
  EXPECT_EQ(installation.policy(), "/ours");
}

}  // namespace
}  // namespace spolicy
