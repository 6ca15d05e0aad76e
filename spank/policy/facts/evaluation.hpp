// The state of one decision. It caches the Site's answers, and defers Lua and costly look-ups until
// a rule's result depends on them.
#pragma once

#include <forward_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "spank/policy/facts/maybe_known.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/model/decision.hpp"

namespace spolicy {

// The value of the fact `command` for `scontrol update`.
inline constexpr std::string_view update_command = "update";

struct FitResults;

class LuaRunner {
 public:
  LuaRunner() = default;
  LuaRunner(const LuaRunner&) = delete;
  LuaRunner& operator=(const LuaRunner&) = delete;
  virtual ~LuaRunner() = default;
  virtual MaybeValue evaluate(Job& job, const LuaExpression& expression) = 0;
};

class Evaluation {
 public:
  Evaluation(const Policy& its_policy, const Submission& its_submission, Site& site,
             const DecideOptions& its_options, LuaRunner& lua);
  Evaluation(const Evaluation&) = delete;
  Evaluation& operator=(const Evaluation&) = delete;

  // These two give an unknown value where they would cost something: see resolve().
  const MaybeValue& ask(Question question, std::string_view key);
  MaybeValue run_lua(Job& job, const LuaExpression& expression);

  // Calls `attempt`, which gives a MaybeKnown. As long as the result is unknown only because
  // something was deferred, it fetches that and calls `attempt` again.
  template <class Attempt>
  auto resolve(const Attempt& attempt) {
    const bool was_allowed = lua_allowed_;  // A fact that Lua reads may resolve a part of itself.
    auto result = attempt();
    while (result.unknown != nullptr && stop_deferring(*result.unknown)) result = attempt();
    lua_allowed_ = was_allowed;
    return result;
  }

  // Calls `attempt` once, with Lua allowed and no look-up.
  template <class Attempt>
  auto with_lua(const Attempt& attempt) {
    const bool was_allowed = std::exchange(lua_allowed_, true);
    auto result = attempt();
    lua_allowed_ = was_allowed;
    return result;
  }

  [[nodiscard]] bool is_cached(Question question) const { return site_.is_cached(question, {}); }
  // Null unless ask() has been answered with FromRecords. It then gives an absent value.
  Cluster* records_for(Question question, std::string_view key) {
    return answers_[{question, std::string(key)}].records;
  }
  std::optional<PathState> path_state(const std::string& path) { return site_.path_state(path); }
  const UnknownCause* fault(Diagnostic diagnostic);
  [[nodiscard]] const UnknownCause* not_visible() const { return &not_visible_; }
  // The cause for a default account or QOS that this gate cannot find out.
  [[nodiscard]] const UnknownCause* unknown_default() const { return &unknown_default_; }
  // The cause for a fact that depends on the size of nodes which this gate cannot find out.
  [[nodiscard]] const UnknownCause* unknown_node_size() const { return &unknown_node_size_; }

  // The rule that is being evaluated may go by a fact's value in spite of one of those two causes.
  // It takes a default as absent, unless DecideOptions::controller_judges the rule. It takes the
  // job to have the fewest nodes, unless the rule has must_hold.
  void start_rule(const Rule& rule) {
    rule_ = &rule;
    assumed_absent_ = false;
  }
  bool assumes_past(const UnknownCause* cause);
  // How often it has done so.
  [[nodiscard]] std::size_t assumptions() const { return assumptions_; }
  // Runs other rules in the middle of this one.
  template <class Work>
  auto apart_from_rule(const Work& work) {
    const auto before = std::pair(rule_, assumed_absent_);
    auto result = work();
    std::tie(rule_, assumed_absent_) = before;
    return result;
  }
  // From now on it takes no default as absent. Returns whether it has done so.
  bool stop_assuming() {
    rule_ = nullptr;
    return std::exchange(assumed_absent_, false);
  }

  [[nodiscard]] bool runs(const Rule& rule) const { return !options.runs || options.runs(rule); }
  [[nodiscard]] Mode mode() const { return options.mode.value_or(policy.settings.mode); }
  PolicyCache& cache() { return options.cache != nullptr ? *options.cache : own_cache_; }
  TimeBudget& lua_time() { return options.lua_time != nullptr ? *options.lua_time : own_lua_time_; }
  // The keys for which `question` has been answered.
  [[nodiscard]] std::vector<std::string> keys_answered(Question question) const;

  const Policy& policy;
  const Submission& submission;
  const DecideOptions& options;
  // The facts `command` and, for each component, `changed`.
  std::string_view command;
  std::vector<List> changed;
  Memberships member_of;  // For the Decision.
  // By component, the name that each `first_fit` has chosen or is trying. None if no name fits.
  std::map<std::pair<std::size_t, const Edit*>, std::optional<std::string>> first_fits;
  std::size_t first_fit_trials = 0;
  std::shared_ptr<FitResults> fit_results;  // Of the component that was last fitted to the cluster.

 private:
  struct CachedAnswer {
    MaybeValue value;
    bool deferred = false;
    Cluster* records = nullptr;
  };
  bool stop_deferring(const UnknownCause& cause);
  CachedAnswer fetch(Question question, std::string_view key);

  Site& site_;
  LuaRunner& lua_;
  std::map<std::pair<Question, std::string>, CachedAnswer> answers_;
  std::forward_list<UnknownCause> causes_;
  UnknownCause not_visible_{.kind = UnknownCause::Kind::not_visible};
  UnknownCause unknown_default_{.kind = UnknownCause::Kind::not_visible};
  UnknownCause unknown_node_size_{.kind = UnknownCause::Kind::not_visible};
  UnknownCause lua_deferred_{.kind = UnknownCause::Kind::lua_deferred};
  bool lua_allowed_ = false;
  bool lua_is_running_ = false;
  // The derived facts that the running expression has asked for, and the next one that it needs.
  std::map<const LuaExpression*, MaybeValue> derived_;
  const LuaExpression* needed_ = nullptr;
  PolicyCache own_cache_;
  TimeBudget own_lua_time_{lua_time_in_command};
  const Rule* rule_ = nullptr;
  bool assumed_absent_ = false;
  std::size_t assumptions_ = 0;
};

}  // namespace spolicy
