#include "spank/policy/facts/stated_site.hpp"

#include <utility>

#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/model/rule.hpp"

namespace spolicy {

std::string fact_that_answers(Question question, std::string_view key) {
  for (const FactRow& row : all_facts()) {
    if (row.source.question != question) continue;
    return std::string(row.name).append(row.is_family() ? key : "");
  }
  return {};
}

std::string name_for_partition(std::string_view fact, std::string_view partition) {
  constexpr std::string_view group = "partition_info.";
  if (fact.starts_with(group)) fact.remove_prefix(group.size());
  return std::string(group).append(partition).append(".").append(fact);
}

bool can_be_stated(const Fact& fact) {
  return fact.row != nullptr && fact.row->source.question.has_value();
}

StatedSite::StatedSite(FactValues facts, Site* rest) : facts_(std::move(facts)), rest_(rest) {}

Answer StatedSite::ask(Question question, std::string_view key) {
  const std::string name = fact_that_answers(question, key);
  if (is_of_partition(question) || source_of(question) == AnswerSource::cluster_records) {
    const auto usual = facts_.find("partition");
    const bool is_usual = key.empty() && usual != facts_.end();
    const auto own = facts_.find(name_for_partition(name, is_usual ? to_text(usual->second) : key));
    if (own != facts_.end()) return own->second;
  }
  if (const auto stated = facts_.find(name); stated != facts_.end()) return stated->second;
  if (question == Question::env_names) return variable_names();
  if (rest_ != nullptr) return rest_->ask(question, key);
  // Nothing is known to keep the job from starting.
  return question == Question::can_run ? Answer(Value(true)) : Absent{};
}

Answer StatedSite::variable_names() {
  List names;
  const Answer others = rest_ != nullptr ? rest_->ask(Question::env_names, {}) : Absent{};
  if (const auto* value = std::get_if<Value>(&others)) names = std::get<List>(*value);
  for (const auto& [name, value] : facts_) {
    if (const auto variable = variable_named(name)) names.emplace_back(*variable);
  }
  return Value(std::move(names));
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
