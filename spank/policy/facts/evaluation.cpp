#include "spank/policy/facts/evaluation.hpp"

#include <algorithm>

namespace spolicy {

Evaluation::Evaluation(const Policy& its_policy, const Submission& its_submission, Site& site,
                       const DecideOptions& its_options, LuaRunner& lua)
    : policy(its_policy),
      submission(its_submission),
      options(its_options),
      command(to_text(submission.command)),
      changed(submission.components.size()),
      site_(site),
      lua_(lua) {}

const MaybeValue& Evaluation::ask(Question question, std::string_view key) {
  const auto [entry, is_new] = answers_.try_emplace({question, std::string(key)});
  CachedAnswer& answer = entry->second;
  if (!is_new && !answer.deferred) return answer.value;
  answer.deferred = domain_of(question) != Domain::process && !site_.is_cached(question, key);
  if (!answer.deferred) {
    answer = fetch(question, key);
  } else if (is_new) {
    const auto kind = is_for_controller(question) ? UnknownCause::Kind::request_deferred
                                                  : UnknownCause::Kind::lookup_deferred;
    answer.value.unknown = &causes_.emplace_front(UnknownCause{kind, question, std::string(key)});
  }
  return answer.value;
}

// There is one Lua stack. So an expression that reads a derived fact stops there, and runs again
// once that fact's own expression has run.
MaybeValue Evaluation::run_lua(Job& job, const LuaExpression& expression) {
  if (!lua_allowed_) return {std::nullopt, &lua_deferred_};
  if (lua_is_running_) {
    if (const auto known = derived_.find(&expression); known != derived_.end())
      return known->second;
    needed_ = &expression;
    return {std::nullopt, &lua_deferred_};
  }
  derived_.clear();
  std::vector<const LuaExpression*> waiting;
  for (const LuaExpression* current = &expression;;) {
    lua_is_running_ = true;
    MaybeValue result = lua_.evaluate(job, *current);
    lua_is_running_ = false;
    if (needed_ != nullptr) {
      waiting.push_back(std::exchange(current, std::exchange(needed_, nullptr)));
      if (std::ranges::find(waiting, current) == waiting.end()) continue;
      return {std::nullopt, fault({current->where, "this fact depends on itself"})};
    }
    if (waiting.empty()) return result;
    derived_[std::exchange(current, waiting.back())] = std::move(result);
    waiting.pop_back();
  }
}

const UnknownCause* Evaluation::fault(Diagnostic diagnostic) {
  return &causes_.emplace_front(
      UnknownCause{.kind = UnknownCause::Kind::fault, .fault = std::move(diagnostic)});
}

bool Evaluation::assumes_past(const UnknownCause* cause) {
  if (cause == &unknown_node_size_ && (rule_ == nullptr || !rule_->must_hold)) {
    ++assumptions_;
    return true;
  }
  if (cause != &unknown_default_ || rule_ == nullptr || !options.controller_judges) return false;
  assumed_absent_ = !options.controller_judges(*rule_);
  if (assumed_absent_) ++assumptions_;
  return assumed_absent_;
}

std::vector<std::string> Evaluation::keys_answered(Question question) const {
  std::vector<std::string> keys;
  for (const auto& [asked, answer] : answers_) {
    if (asked.first == question && !answer.deferred) keys.push_back(asked.second);
  }
  return keys;
}

bool Evaluation::stop_deferring(const UnknownCause& cause) {
  switch (cause.kind) {
    case UnknownCause::Kind::lua_deferred:
      lua_allowed_ = true;
      return true;
    case UnknownCause::Kind::lookup_deferred:
    case UnknownCause::Kind::request_deferred:
      answers_[{cause.question, cause.key}] = fetch(cause.question, cause.key);
      return true;
    case UnknownCause::Kind::fault:
    case UnknownCause::Kind::not_visible:
      break;
  }
  return false;
}

Evaluation::CachedAnswer Evaluation::fetch(Question question, std::string_view key) {
  Answer answer = site_.ask(question, key);
  if (auto* value = std::get_if<Value>(&answer)) return {{std::move(*value)}};
  if (auto* failure = std::get_if<Failure>(&answer)) {
    return {{std::nullopt, fault({.message = std::move(failure->reason)})}};
  }
  if (const auto* records = std::get_if<FromRecords>(&answer)) return {.records = records->cluster};
  if (std::holds_alternative<Absent>(answer)) return {};
  const bool of_user = domain_of(question) == Domain::accounting;
  return {{std::nullopt, of_user ? unknown_default() : not_visible()}};
}

}  // namespace spolicy
