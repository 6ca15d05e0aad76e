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

TEST(Installation, TakesNoConfiglessCacheForThePolicysFolder) {
  for (const char* path : {"/var/spool/slurmd/n1/conf-cache/slurm.conf",
                           "/spool//conf-cache/./slurm.conf", "/run/slurm-east/conf/slurm.conf",
                           "/var/run/a/b/conf/slurm.conf", "/proc/12/fd/3", "/dev/fd/3"}) {
    EXPECT_EQ(Installation{.slurm_conf = path}.policy(), "/etc/slurm/site-policy.toml") << path;
  }
  for (const std::string folder : {"/opt/slurm/conf/", "/run/mine/", "/opt/my-conf-cache/"}) {
    EXPECT_EQ(Installation{.slurm_conf = folder + "slurm.conf"}.policy(),
              folder + "site-policy.toml");
  }
}

}  // namespace
}  // namespace spolicy
