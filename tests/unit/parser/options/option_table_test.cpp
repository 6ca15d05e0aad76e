#include "parser/options/option_table.hpp"

#include <gtest/gtest.h>

namespace spolicy {
namespace {

TEST(OptionTable, GivesAnOptionByAnyOfItsNames) {
  EXPECT_EQ(find_option("tasks-per-node"), find_option("ntasks-per-node"));
  EXPECT_EQ(find_option("time")->type, ValueType::time);
  EXPECT_EQ(find_option("tim"), nullptr);
}

}  // namespace
}  // namespace spolicy
