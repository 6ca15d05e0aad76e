// Compiles and reads now what a command would only compile or read when a job needs it.
#include <set>

#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/load/load.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/model/regex.hpp"

namespace spolicy {

std::vector<Diagnostic> deferred_errors(const Policy& policy, PolicyCache& cache,
                                        WithBadRows with_bad_rows) {
  std::vector<Diagnostic> errors;
  std::set<std::string> seen;  // An error in site.lua comes back for every expression.
  const auto add = [&](std::optional<Diagnostic> error, const std::string& rule) {
    if (!error || !seen.insert(to_text(*error)).second) return;
    error->rule = rule;
    errors.push_back(*std::move(error));
  };
  const auto catching = [&](const std::string& rule, const auto& attempt) {
    try {
      attempt();
    } catch (const RuleFault& fault) {
      add(fault.diagnostic, rule);
    }
  };
  const auto try_matcher = [&](const Matcher& matcher, const std::string& rule) {
    for (const auto& regex : matcher.regexes) catching(rule, [&] { cache.compiled(*regex); });
  };

  for (const auto& file : policy.referenced_files)
    catching({}, [&] { static_cast<void>(cache.content(*file).text()); });
  for (const auto& table : policy.tables) {
    catching({}, [&] {
      const TableContents& contents = cache.all_rows(*table);
      if (with_bad_rows == WithBadRows::no) return;
      for (const Diagnostic& error : contents.bad_rows) add(error, {});
    });
  }
  LuaSandbox sandbox(policy);
  add(sandbox.verify_site_file(cache), {});
  for (const auto& [name, fact] : policy.site_facts) {
    if (fact->lua) add(sandbox.verify(*fact->lua, cache), {});
  }
  for (const SiteOption& option : policy.options) {
    if (option.match) try_matcher(*option.match, {});
  }
  for (const Rule& rule : policy.rules) {
    for (const Clause* clause : clauses_of(rule)) {
      for (const Entry& entry : clause->entries) try_matcher(entry.matcher, rule.name);
      if (clause->lua) add(sandbox.verify(*clause->lua, cache), rule.name);
    }
    for (const Edit& edit : rule.edits) {
      const auto* lua = std::get_if<LuaExpression>(&edit.value);
      if (lua != nullptr) add(sandbox.verify(*lua, cache), rule.name);
    }
  }
  return errors;
}

}  // namespace spolicy
