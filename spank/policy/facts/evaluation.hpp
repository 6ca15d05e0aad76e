// What one decision has learnt from outside, and the right to learn more.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "spank/policy/decide.hpp"
#include "spank/policy/facts/maybe_known.hpp"

namespace spolicy {

class LuaSandbox;

// Whether only the controller can answer it.
inline bool is_for_controller(Question question) { return question >= Question::cluster; }

class Evaluation {
 public:
  Evaluation(const Policy& judged_by, const Submission& judged, Site& site,
             const DecideOptions& at_gate);
  Evaluation(const Evaluation&) = delete;
  Evaluation& operator=(const Evaluation&) = delete;
  ~Evaluation();

  // Gives a gap where that would cost a look-up.
  MaybeValue ask(Question question, std::string_view key);
  // None while the rule may still be settled without Lua.
  LuaSandbox* lua();
  // The keys that `question` was asked with.
  [[nodiscard]] std::vector<std::string> keys_asked(Question question) const;

  [[nodiscard]] Mode mode() const { return gate.mode.value_or(policy.settings.mode); }

  // Runs `attempt` until it gives a Known with no gap, or with one that cannot be closed.
  template <class Attempt>
  auto settle(const Attempt& attempt) {
    auto result = attempt();
    while (result.gap && close(*result.gap)) result = attempt();
    lua_allowed_ = false;
    return result;
  }

  const Policy& policy;
  const Submission& submission;
  const DecideOptions& gate;
  // For an update: each component's changed facts, and the facts that the current rule has read.
  std::vector<List> changed;
  List facts_seen;

 private:
  bool close(const Gap& gap);
  const MaybeValue& fetch(Question question, std::string_view key);

  Site& site_;
  std::map<std::pair<Question, std::string>, MaybeValue> answers_;
  std::unique_ptr<LuaSandbox> lua_;
  bool lua_allowed_ = false;
};

}  // namespace spolicy
