#include "spank/policy/facts/stated_site.hpp"

#include <utility>

#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/model/rule.hpp"

namespace spolicy {
namespace {

class AbsentFacts final : public AnswerSource {
 public:
  explicit AbsentFacts(bool has_snapshot) : has_snapshot_(has_snapshot) {}
  Answer ask(Question question, std::string_view key) override {
    if (!is_cached(question, key)) return Unknown{};
    // Nothing is known to keep the job from starting.
    return question == Question::can_run ? Answer(Value(true)) : Absent{};
  }
  [[nodiscard]] bool is_cached(Question question, std::string_view /*key*/) const override {
    return !has_snapshot_ || !is_in_snapshot(question);
  }

 private:
  bool has_snapshot_;
};

}  // namespace

std::string fact_that_answers(Question question, std::string_view key) {
  const FactRow* row = row_that_answers(question);
  return row != nullptr ? std::string(row->name).append(row->is_family() ? key : "") : "";
}

std::string name_for_partition(std::string_view fact, std::string_view partition) {
  constexpr std::string_view group = "partition_info.";
  if (fact.starts_with(group)) fact.remove_prefix(group.size());
  return std::string(group).append(partition).append(".").append(fact);
}

bool can_be_stated(const Fact& fact) {
  return fact.row != nullptr && fact.row->source.question.has_value();
}

const Value* StatedFacts::find(Question question, std::string_view key) const {
  if (facts_.empty()) return nullptr;
  const std::string name = fact_that_answers(question, key);
  if (domain_of(question) >= Domain::partition) {
    const auto usual = facts_.find("partition");
    const bool is_usual = key.empty() && usual != facts_.end();
    const auto own = facts_.find(name_for_partition(name, is_usual ? to_text(usual->second) : key));
    if (own != facts_.end()) return &own->second;
  }
  const auto stated = facts_.find(name);
  return stated != facts_.end() ? &stated->second : nullptr;
}

Answer StatedFacts::ask(Question question, std::string_view key) {
  if (const Value* stated = find(question, key)) return *stated;
  if (question != Question::env_names) return Unknown{};
  List names;
  for (const auto& [name, value] : facts_) {
    if (const auto variable = variable_named(name)) names.emplace_back(*variable);
  }
  return Value(std::move(names));
}

Site stated_site(FactValues facts, AnswerSource* snapshot) {
  Site site;
  site.emplace<StatedFacts>(std::move(facts));
  if (snapshot != nullptr) site.add(*snapshot);
  site.emplace<AbsentFacts>(snapshot != nullptr);
  return site;
}

FactValues with_variables(FactValues facts, const Environment& environment) {
  for (const auto& entry : environment.entries) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string::npos)
      facts.emplace("env." + entry.substr(0, equals), entry.substr(equals + 1));
  }
  return facts;
}

}  // namespace spolicy
