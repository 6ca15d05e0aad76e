#include "spank/policy/model/site.hpp"

#include <gmock/gmock.h>

#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/facts/stated_site.hpp"

namespace spolicy {
namespace {

TEST(Site, TakesTheFirstAnswerThatIsNotUnknown) {
  Site site;
  site.emplace<StatedFacts>(FactValues{{"host", std::string("first")}});
  site.add_function([](Question question, std::string_view) {
    return question == Question::os ? Answer(Absent{}) : Unknown{};
  });
  const std::string last = "last";
  site.emplace<StatedFacts>(FactValues{{"host", last}, {"os", last}, {"user", last}});
  EXPECT_EQ(text_in_answer(site.ask(Question::host, {})), "first");
  EXPECT_EQ(text_in_answer(site.ask(Question::user, {})), "last");
  EXPECT_TRUE(std::holds_alternative<Absent>(site.ask(Question::os, {})));
  EXPECT_TRUE(std::holds_alternative<Unknown>(site.ask(Question::uid, {})));
}

TEST(Site, EachFactHasItsOwnQuestionAndAWayToAnswerIt) {
  for (const FactRow& row : all_facts()) {
    const auto& question = row.source.question;
    if (!question) continue;
    EXPECT_EQ(row_that_answers(*question), &row) << row.name;
    EXPECT_EQ(row.source.of_partition != nullptr, is_of_partition(*question)) << row.name;
    EXPECT_EQ(row.source.of_records != nullptr, domain_of(*question) == Domain::cluster_records)
        << row.name;
  }
}

}  // namespace
}  // namespace spolicy
