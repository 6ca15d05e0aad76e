// What sacct's record of a job says of its user and of the cluster's defaults.
#pragma once

#include "spank/cli/sacct/past_request.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

class SacctAnswers final : public AnswerSource {
 public:
  SacctAnswers(const SacctJob& job, const PastRequest& request, const Policy& policy)
      : job_(job), request_(request), policy_(policy) {}

  // `fallback` has the sources that come after this one.
  [[nodiscard]] bool knows(const Fact& fact, Site& fallback) const;
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool is_cached(Question question, std::string_view /*key*/) const override {
    return question != Question::groups && question != Question::listed_groups;
  }
  // For a default of the cluster's that no source knows: a job without the option got that value.
  [[nodiscard]] Answer recorded_default(Question question, std::string_view key) const;

 private:
  const SacctJob& job_;
  const PastRequest& request_;
  const Policy& policy_;
};

}  // namespace spolicy
