#include "spank/policy/facts/stated_site.hpp"

#include <array>
#include <utility>

namespace spolicy {
namespace {

// Facts that the job may give, and that otherwise come from outside.
constexpr std::array<std::pair<Question, std::string_view>, 4> stated_defaults{{
    {Question::default_partition, "partition"},
    {Question::default_account, "account"},
    {Question::default_qos, "qos"},
    {Question::workdir, "workdir"},
}};

}  // namespace

std::string fact_that_answers(Question question, std::string_view key) {
  for (const auto& [asked, name] : stated_defaults) {
    if (asked == question) return std::string(name);
  }
  for (const FactRow& row : all_facts()) {
    if (row.question() != question) continue;
    return std::string(row.name).append(row.name.back() == '.' ? key : "");
  }
  return {};
}

StatedSite::StatedSite(FactValues facts, Site* rest) : facts_(std::move(facts)), rest_(rest) {}

Answer StatedSite::ask(Question question, std::string_view key) {
  const auto stated = facts_.find(fact_that_answers(question, key));
  if (stated != facts_.end()) return stated->second;
  return rest_ != nullptr ? rest_->ask(question, key) : Absent{};
}

bool StatedSite::is_cached(Question question, std::string_view key) const {
  return rest_ == nullptr || facts_.contains(fact_that_answers(question, key)) ||
         rest_->is_cached(question, key);
}

bool can_be_stated(const Fact& fact) {
  for (const auto& stated : stated_defaults) {
    if (stated.second == fact.name) return true;
  }
  return fact.row != nullptr && fact.row->question().has_value();
}

}  // namespace spolicy
