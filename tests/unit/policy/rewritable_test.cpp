#include "spank/policy/rewritable.hpp"

#include <gtest/gtest.h>

namespace spolicy {
namespace {

TEST(Rewritable, TakesSlurmsAndTheSitesOptions) {
  for (const auto* option : {"time", "cpus-per-task", "exclusive", "site-project"}) {
    EXPECT_FALSE(why_not_rewritable(option, Change::set)) << option;
    EXPECT_FALSE(why_not_rewritable(option, Change::unset)) << option;
  }
}

TEST(Rewritable, RefusesWhatSlurmActsOnEarlier) {
  for (const auto* option : {"wrap", "quiet", "help", "het-group"}) {
    EXPECT_TRUE(why_not_rewritable(option, Change::set)) << option;
  }
}

TEST(Rewritable, AnotherPluginsOptionCanBeSetAndNotUnset) {
  EXPECT_FALSE(why_not_rewritable("container-image", Change::set));
  EXPECT_TRUE(why_not_rewritable("container-image", Change::unset));
}

}  // namespace
}  // namespace spolicy
