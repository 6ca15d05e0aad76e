#include "spank/policy/facts/evaluation.hpp"

#include "spank/policy/lua/sandbox.hpp"

namespace spolicy {
namespace {

std::optional<Gap::Kind> cost_of_asking(Question question) {
  if (is_for_controller(question)) return Gap::Kind::controller_lookup;
  // The user database is often a directory server.
  if (question == Question::user || question == Question::groups) return Gap::Kind::local_lookup;
  return std::nullopt;
}

MaybeValue reading_of_answer(Answer answer) {
  if (auto* value = std::get_if<Value>(&answer)) return {std::move(*value)};
  if (auto* failure = std::get_if<Failure>(&answer)) {
    return {std::nullopt, gap_of(Diagnostic{.message = std::move(failure->reason)})};
  }
  if (std::holds_alternative<Unknown>(answer)) return {std::nullopt, gap_of(Gap::Kind::unknown)};
  return {};
}

}  // namespace

Evaluation::Evaluation(const Policy& judged_by, const Submission& judged, Site& site,
                       const DecideOptions& at_gate)
    : policy(judged_by), submission(judged), gate(at_gate), site_(site) {}

Evaluation::~Evaluation() = default;

MaybeValue Evaluation::ask(Question question, std::string_view key) {
  const auto known = answers_.find({question, std::string(key)});
  if (known != answers_.end()) return known->second;
  const auto cost = cost_of_asking(question);
  if (!cost || site_.is_cached(question, key)) return fetch(question, key);
  return {std::nullopt, std::make_shared<Gap>(Gap{*cost, question, std::string(key)})};
}

LuaSandbox* Evaluation::lua() {
  if (!lua_allowed_) return nullptr;
  if (!lua_) lua_ = std::make_unique<LuaSandbox>(policy);
  return lua_.get();
}

std::vector<std::string> Evaluation::keys_asked(Question question) const {
  std::vector<std::string> keys;
  for (const auto& answer : answers_) {
    if (answer.first.first == question) keys.push_back(answer.first.second);
  }
  return keys;
}

bool Evaluation::close(const Gap& gap) {
  if (gap.kind >= Gap::Kind::fault) return false;
  if (gap.kind == Gap::Kind::lua) {
    lua_allowed_ = true;
  } else {
    fetch(gap.question, gap.key);
  }
  return true;
}

const MaybeValue& Evaluation::fetch(Question question, std::string_view key) {
  return answers_[{question, std::string(key)}] = reading_of_answer(site_.ask(question, key));
}

}  // namespace spolicy
