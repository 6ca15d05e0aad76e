// Answers that are written down: by a [[test]], by --fact, or in an audit line.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "parser/model/environment.hpp"
#include "spank/policy/model/fact.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// Answers from `facts`. There, "partition", "account" and "qos" are the cluster's defaults.
class StatedFacts final : public AnswerSource {
 public:
  explicit StatedFacts(FactValues facts) : facts_(std::move(facts)) {}
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool is_cached(Question question, std::string_view key) const override {
    return find(question, key) != nullptr;
  }

 private:
  [[nodiscard]] const Value* find(Question question, std::string_view key) const;

  FactValues facts_;
};

// The site of a [[test]]: what neither `facts` nor the snapshot has is absent.
Site stated_site(FactValues facts, AnswerSource* snapshot = nullptr);
// Adds each variable that is not stated already.
FactValues with_variables(FactValues facts, const Environment& environment);

// The name of the fact that holds the answer to a question. Empty if there is none.
std::string fact_that_answers(Question question, std::string_view key);
// "partition_info.gpu.max_time" states partition_info.max_time for one partition, and
// "partition_info.gpu.can_run" states can_run.
std::string name_for_partition(std::string_view fact, std::string_view partition);

// Whether stating this fact has any effect.
bool can_be_stated(const Fact& fact);

}  // namespace spolicy
