#include "spank/controller/quick_job.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "spank/controller/description.hpp"
#include "spank/policy/job.hpp"
#include "tests/unit/controller/any_job.hpp"
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

// Holds each fact that a QuickJob reads against the same fact of the described job.
class FactComparison {
 public:
  FactComparison() {
    List names = fact_names(policy_);
    names.insert(names.end(), {"gres.gpu", "gres.fpga", "licenses.matlab"});
    for (const auto& name : names) {
      const auto fact = find_fact(policy_, name);
      if (fact && sight_.knows(*fact, {})) facts_.push_back(*fact);
    }
    for (const Fact& fact : facts_) readers_.push_back(QuickJob::reader_of(fact, policy_));
  }

  void compare(const AnyJob& any) {
    SentJob sent(any.message, any.fields);
    const auto request = quick_request(sent.job_desc(), sight_, any.release);
    RC_ASSERT(request.has_value());
    ++(request->described ? described : read_straight);
    const Description description = describe_submission(sent.job_desc(), sight_, any.release);
    const Submission& submission = description.candidates.front().submission;
    const Gate gate{
        .knows = [&](const Fact& fact) { return sight_.knows(fact, description.doubts); }};
    Inquiry inquiry(policy_, submission, sent.site(), gate);
    for (const Choice& choice : choices_at_each_end(submission.components.front())) {
      Job job(inquiry, 0, submission.components.front(), choice);
      QuickJob quick(*request, sight_, sent.site(),
                     choice.partition ? std::string_view(*choice.partition) : "", choice.end);
      for (std::size_t at = 0; at < facts_.size(); ++at) compare(any, job, quick, at);
    }
  }

  std::set<std::string> left_to_the_description;
  int read_straight = 0;
  int described = 0;

 private:
  void compare(const AnyJob& any, Job& job, QuickJob& quick, std::size_t at) {
    const Fact& fact = facts_[at];
    const FactReading expected = job.inquiry.settle([&] { return job.read(fact); });
    if (expected.gap) return;
    const QuickFact found = quick.read(readers_[at]);
    if (!found.sure) left_to_the_description.insert(fact.name);
    if (!found.sure || found.value == expected.value) return;
    const auto shown = [](const auto& value) { return value ? to_text(*value) : "absent"; };
    RC_FAIL(fmt::format("{} is {} and not {} for {}", fact.name, shown(found.value),
                        shown(expected.value), any.shown));
  }

  // An audit line has every field described.
  const Policy policy_ = policy_of(std::string("site.audit = true") + options_of_any_job);
  const Sight sight_{policy_};
  std::vector<Fact> facts_;
  std::vector<QuickJob::Reader> readers_;
};

TEST(QuickJob, ReadsEachFactAsTheDescribedJobHasIt) {
  FactComparison comparison;
  EXPECT_TRUE(rc::check([&] {
    Dice dice;
    for (int job = 0; job < 20; ++job) comparison.compare(AnyJob(dice));
  }));
  EXPECT_THAT(comparison.left_to_the_description, testing::ElementsAre("component", "components"));
  EXPECT_GT(comparison.read_straight, 500);
  EXPECT_GT(comparison.described, 500);
}

}  // namespace
}  // namespace spolicy
