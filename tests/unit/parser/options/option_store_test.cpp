#include <gtest/gtest.h>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

TEST(MailType, AccumulatesUntil2505) {
  const std::string lines = "#SBATCH --mail-type=NONE --mail-type=BEGIN --mail-type=NONE";
  EXPECT_EQ(options_of("sbatch --mail-type=END", lines, v24_11), "mail-type=BEGIN,END");
  EXPECT_EQ(options_of("sbatch --mail-type=END", lines, v25_05), "mail-type=END");
}

TEST(OptionsThatShareStorage, TheLaterOneWins) {
  EXPECT_EQ(options_of("sbatch --requeue", "#SBATCH --no-requeue"), "requeue");
  EXPECT_EQ(options_of("sbatch --exclusive -s"), "oversubscribe");
  EXPECT_EQ(options_of("sbatch --exclusive -s", "", v23_02), "refused");
  EXPECT_EQ(options_of("SBATCH_EXCLUSIVE= sbatch -s", "", v23_02), "oversubscribe");
}

}  // namespace
}  // namespace spolicy::test
