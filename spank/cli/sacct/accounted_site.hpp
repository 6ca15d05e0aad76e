// The Site of a job that sacct has recorded.
#pragma once

#include "spank/cli/sacct/past_request.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// Answers from the record where it can, and otherwise asks `fallback`. Where that does not know a
// default of the cluster's, the recorded value stands for it: a job without the option got that.
class AccountedSite final : public Site {
 public:
  AccountedSite(const SacctJob& job, const PastRequest& request, const Policy& policy,
                Site& fallback);

  [[nodiscard]] bool knows(const Fact& fact);
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool is_cached(Question question, std::string_view /*key*/) const override {
    return question != Question::groups && question != Question::listed_groups;
  }
  Cluster* cluster(Question question) override { return fallback_.cluster(question); }

 private:
  [[nodiscard]] Answer recorded(Question question) const;
  [[nodiscard]] Answer recorded_default(Question question) const;

  const SacctJob& job_;
  const PastRequest& request_;
  const Policy& policy_;
  Site& fallback_;
};

}  // namespace spolicy
