#include "parser/values/constraint.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <string>

namespace spolicy {
namespace {

using testing::ElementsAre;

TEST(FeatureNames, ListsEachNameOnceWithoutItsCount) {
  EXPECT_THAT(feature_names("[(el9&ib)*2&el90*1],el9|x-1.5"),
              ElementsAre("el9", "ib", "el90", "x-1.5"));
  EXPECT_THAT(feature_names(""), ElementsAre());
}

TEST(AndConstraint, AppendsToEveryFormWithoutACount) {
  EXPECT_EQ(and_constraint("", "x"), "x");
  EXPECT_EQ(and_constraint("a|b", "x"), "a|b&x");
  EXPECT_EQ(and_constraint("(a|b)&c", "x"), "(a|b)&c&x");
  EXPECT_EQ(and_constraint("[a|b]", "x"), "[a|b]&x");
  EXPECT_EQ(and_constraint("a,b", "x"), "a&b&x");
  EXPECT_EQ(and_constraint("a|", "x"), "a&x");
}

TEST(AndConstraint, LeavesAloneWhatAlreadyImpliesTheFeature) {
  for (const char* constraint : {"x", "a,x", "x&(a|b)", "a|b&x", "[(a&x)|(b&x)]", "(x&a)|(x&b)"}) {
    EXPECT_EQ(and_constraint(constraint, "x"), constraint);
  }
}

TEST(AndConstraint, AddsAFeatureThatIsOnlyAnAlternative) {
  EXPECT_EQ(and_constraint("x&a|b", "x"), "x&a|b&x");
  EXPECT_EQ(and_constraint("a|x", "x"), "a|x&x");
}

TEST(AndConstraint, DoesNotTakeEl90ForEl9) {
  EXPECT_EQ(and_constraint("el90", "el9"), "el90&el9");
  EXPECT_EQ(and_constraint("el9", "el90"), "el9&el90");
}

TEST(AndConstraint, PutsTheFeatureIntoEveryCount) {
  EXPECT_EQ(and_constraint("a*2", "x", 2), "[(a&x)*2]&x");
  EXPECT_EQ(and_constraint("[a*1&(b|c)*1]", "x", 2), "[(a&x)*1&(b|c&x)*1]&x");
}

TEST(AndConstraint, AddsACountForTheNodesThatNoCountCovers) {
  EXPECT_EQ(and_constraint("a*2", "x", 5), "[(a&x)*2&x*3]&x");
  EXPECT_EQ(and_constraint("x*2", "x", 3), "[x*2&x*1]&x");
}

TEST(AndConstraint, AddsAWholeExpression) {
  EXPECT_EQ(and_constraint("a|b", "x|y"), "a|b&(x|y)");
  EXPECT_EQ(and_constraint("a&x", "x&y"), "a&x&y");
  EXPECT_EQ(and_constraint("a|b", "(x&y)|z"), "(x&y)|z&(a|b)");
}

TEST(AndConstraint, GivesNothingWhereSlurmHasNoWayToSayIt) {
  EXPECT_EQ(and_constraint("[a|b]", "[x|y]"), std::nullopt);
  EXPECT_EQ(and_constraint("[a*1&b*1]", "x|y"), std::nullopt);
  EXPECT_EQ(and_constraint("a*2|b", "x"), std::nullopt);
  for (const char* malformed : {"((a|b)&c)", "(a", "a&&b", "[a|b]&[c|d]", "a*0", "()"}) {
    EXPECT_EQ(and_constraint(malformed, "x"), std::nullopt) << malformed;
  }
}

constexpr std::array<std::string_view, 4> node_features{"el9", "el90", "ib", "amd"};
using NodeFeatures = std::bitset<node_features.size()>;

// Evaluates a constraint for one node as Slurm does, without using the product's parser. It
// consumes `text` up to the closing bracket or parenthesis, or else to its end.
bool node_meets(std::string_view& text, NodeFeatures node) {
  bool holds = true;
  for (char joined_by = '&';;) {
    bool term = false;
    if (text[0] == '(' || text[0] == '[') {
      text.remove_prefix(1);
      term = node_meets(text, node);
    } else {
      const auto name = text.substr(0, text.find_first_of("&,|)]"));
      text.remove_prefix(name.size());
      term = node.test(
          static_cast<std::size_t>(std::ranges::find(node_features, name) - node_features.begin()));
    }
    holds = joined_by == '|' ? holds || term : holds && term;
    if (text.empty()) return holds;
    joined_by = text[0];
    text.remove_prefix(1);
    if (joined_by == ')' || joined_by == ']') return holds;
  }
}

bool meets(std::string_view constraint, NodeFeatures node) { return node_meets(constraint, node); }

std::string any_feature() { return std::string(*rc::gen::elementOf(node_features)); }
bool one_in(int chances) { return *rc::gen::resize(100, rc::gen::inRange(0, chances)) == 0; }

std::string any_chain(std::string (*term)(), const std::string& operators) {
  std::string text = term();
  while (one_in(2)) text.append(1, *rc::gen::elementOf(operators)).append(term());
  return text;
}

std::string any_term() {
  return one_in(3) ? "(" + any_chain(any_feature, "&|") + ")" : any_feature();
}

std::string any_constraint() {
  std::string text = any_chain(any_term, "&|,");
  if (!one_in(4)) return text;
  const std::string brackets = "[" + any_chain(any_term, "|") + "]";
  return one_in(2) ? brackets + "&" + text : text + "&" + brackets;
}

void assert_means_both(const std::string& own, const std::string& added, const std::string& both) {
  RC_LOG() << own << " and " << added << " gave " << both << "\n";
  for (unsigned node = 0; node < 1U << node_features.size(); ++node) {
    RC_ASSERT(meets(both, node) == (meets(own, node) && meets(added, node)));
  }
  RC_ASSERT(and_constraint(both, added).value_or("nothing") == both);
}

TEST(AndConstraint, ANodeMeetsTheResultExactlyWhenItMeetsTheOriginalAndHasTheFeature) {
  EXPECT_TRUE(rc::check([] {
    const std::string own = any_constraint();
    for (const auto feature : node_features) {
      const auto both = and_constraint(own, feature);
      RC_ASSERT(both.has_value());
      assert_means_both(own, std::string(feature), both.value());
    }
  }));
}

TEST(AndConstraint, AnyResultForTwoExpressionsMeansBoth) {
  EXPECT_TRUE(rc::check([] {
    const std::string own = any_constraint();
    const std::string added = any_constraint();
    const auto both = and_constraint(own, added);
    RC_PRE(both.has_value());
    assert_means_both(own, added, both.value());
  }));
}

TEST(AndConstraint, AddsTheFeatureToEveryCountAndCountsAllNodes) {
  EXPECT_TRUE(rc::check([] {
    const std::array groups{any_term(), any_term()};
    const std::string feature = any_feature();
    const std::string own = "[" + groups[0] + "*1&" + groups[1] + "*2]";
    const std::string both = and_constraint(own, feature, 7).value();
    const auto first = both.find("*1&");
    const auto second = both.find("*2&");
    assert_means_both(groups[0], feature, both.substr(1, first - 1));
    assert_means_both(groups[1], feature, both.substr(first + 3, second - first - 3));
    RC_ASSERT(both.substr(second + 3) == feature + "*4]&" + feature);
    RC_ASSERT(and_constraint(both, feature, 7).value() == both);
  }));
}

}  // namespace
}  // namespace spolicy
