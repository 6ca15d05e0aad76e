#include "spank/policy/facts/stated_site.hpp"

#include <utility>

#include "spank/policy/facts/fact_table.hpp"

namespace spolicy {

std::string fact_that_answers(Question question, std::string_view key) {
  for (const FactRow& row : all_facts()) {
    if (row.source.question != question) continue;
    return std::string(row.name).append(row.is_family() ? key : "");
  }
  return {};
}

bool can_be_stated(const Fact& fact) {
  return fact.row != nullptr && fact.row->source.question.has_value();
}

StatedSite::StatedSite(FactValues facts, Site* rest) : facts_(std::move(facts)), rest_(rest) {}

Answer StatedSite::ask(Question question, std::string_view key) {
  const auto stated = facts_.find(fact_that_answers(question, key));
  if (stated != facts_.end()) return stated->second;
  if (rest_ != nullptr) return rest_->ask(question, key);
  // Nothing is known to keep the job from starting.
  return question == Question::can_run ? Answer(Value(true)) : Absent{};
}

Cluster* StatedSite::cluster(Question question) {
  if (rest_ == nullptr || facts_.contains(fact_that_answers(question, {}))) return nullptr;
  return rest_->cluster(question);
}

void StatedSite::recheck_groups() {
  if (rest_ != nullptr) rest_->recheck_groups();
}

bool StatedSite::is_cached(Question question, std::string_view key) const {
  return rest_ == nullptr || facts_.contains(fact_that_answers(question, key)) ||
         rest_->is_cached(question, key);
}

}  // namespace spolicy
