#include "spank/policy/testing/try_lua.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "parser/read.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/evaluate/match.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/stated_site.hpp"
#include "spank/policy/lua/sandbox.hpp"

namespace spolicy {
namespace {

constexpr auto ordinary_jobs = std::to_array<std::string_view>({
    "sbatch job.sh",
    "sbatch -p cpu -A lab -q normal -t 60 -N2 -n4 -c2 --mem=4G -J test --comment=test job.sh",
    "sbatch -p gpu -A lab -q normal -t 60 -c4 --mem-per-cpu=1G --gres=gpu:1 -a 1-4 job.sh",
});

Submission ordinary_submission(const Policy& policy, std::string_view line, Release release) {
  const auto words = split(line, ' ');
  const Invocation invocation{
      Command::sbatch, release, {words.begin(), words.end()}, {}, site_options(policy)};
  return std::get<Submission>(read_submission(
      invocation, [](const ScriptRequest&) -> ScriptText { return "#!/bin/sh\nsrun ./run\n"; }));
}

// These are mistakes for any job. Lua says '?' for a name that is computed.
bool is_misspelt_name(std::string_view error) {
  return (has_part(error, "attempt to call a nil value (") && !has_part(error, "'?'")) ||
         error.starts_with("a policy's Lua has no") || error.starts_with("unknown ") ||
         error == "job is read-only" || error == "this fact depends on itself";
}

// One expression, which belongs either to a rule or to a derived fact.
struct LuaToTry {
  const LuaExpression& expression;
  const Rule* rule = nullptr;
  const Clause* clause = nullptr;  // Null for the value of a rewrite.
  const SiteFact* fact = nullptr;
};

// Whether a decision on this job would surely run the expression.
bool is_reached(Job& job, const LuaToTry& lua) {
  if (lua.rule == nullptr) return false;
  if (lua.clause != nullptr && (!lua.clause->entries.empty() || lua.rule->require.size() > 1)) {
    return false;
  }
  const MaybeBool applied = job.evaluation.resolve([&] { return applies(job, *lua.rule); });
  return is_true(applied) || (applied.unknown != nullptr && applied.unknown->is_fault());
}

class OrdinaryJobs {
 public:
  OrdinaryJobs(const Policy& policy, PolicyCache& cache, Release release)
      : policy_(policy), options_{.cache = &cache} {
    for (const auto line : ordinary_jobs)
      jobs_.push_back(ordinary_submission(policy, line, release));
  }

  void try_lua(const LuaToTry& lua) {
    std::optional<Diagnostic> doubt;
    bool gave_value = false;
    for (const Submission& submission : jobs_) {
      LuaSandbox sandbox(policy_);
      Evaluation evaluation(policy_, submission, site_, options_, sandbox);
      Job job(evaluation, 0, submission.components.front(), whole_job_);
      const auto [value, unknown] = evaluation.resolve([&] {
        return lua.fact != nullptr ? job.compute(fact_of_row(lua.fact->row))
                                   : evaluation.run_lua(job, lua.expression);
      });
      gave_value = gave_value || value;
      if (unknown == nullptr || !unknown->is_fault()) continue;
      Diagnostic fault = unknown->fault;
      fault.hint = fmt::format("It fails for: {}", join(submission.argv, " "));
      if (lua.rule != nullptr) fault.rule = lua.rule->name;
      if (is_misspelt_name(fault.message)) return add(mistakes.errors, fault);
      if (has_read_names(sandbox, lua.expression)) continue;
      if (is_reached(job, lua)) return add(mistakes.errors, fault);
      if (!doubt) doubt = fault;
    }
    if (doubt && !gave_value) add(mistakes.warnings, *doubt);
  }

  LuaMistakes mistakes;

 private:
  // The names in these jobs are made up, so the site's Lua need not know them.
  static bool has_read_names(const LuaSandbox& sandbox, const LuaExpression& expression) {
    return std::ranges::any_of(
        with_inputs(sandbox.facts_read_by(expression)),
        [](const Fact* fact) { return fact->type == Type::text || fact->type == Type::list; });
  }

  // The fault of a derived fact comes back for each expression that reads it.
  void add(std::vector<Diagnostic>& list, const Diagnostic& fault) {
    const bool is_new = seen_.insert(to_text({fault.where, fault.message})).second;
    if (is_new) list.push_back(fault);
  }

  const Policy& policy_;
  std::vector<Submission> jobs_;
  Site site_ = stated_site({{"user", std::string("ada")}, {"groups", List{"users"}}});
  const DecideOptions options_;
  const JobVariant whole_job_{};
  std::set<std::string> seen_;
};

}  // namespace

LuaMistakes try_lua_on_ordinary_jobs(const Policy& policy, PolicyCache& cache, Release release) {
  if (policy.lua_expression_count == 0) return {};
  OrdinaryJobs jobs(policy, cache, release);
  for (const Rule& rule : policy.rules) {
    for (const Clause* clause : clauses_of(rule)) {
      if (clause->lua) jobs.try_lua({*clause->lua, &rule, clause});
    }
    for (const Edit& edit : rule.edits) {
      if (const auto* lua = std::get_if<LuaExpression>(&edit.value)) jobs.try_lua({*lua, &rule});
    }
  }
  for (const auto& [name, fact] : policy.site_facts) {
    if (fact->lua) jobs.try_lua({.expression = *fact->lua, .fact = fact.get()});
  }
  return std::move(jobs.mistakes);
}

}  // namespace spolicy
