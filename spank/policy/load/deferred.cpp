// Compiles and reads now what a command would only compile or read when a job needs it.
#include <set>

#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/load/load.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/model/regex.hpp"

namespace spolicy {
namespace {

class DeferredErrors {
 public:
  DeferredErrors(const Policy& policy, PolicyCache& cache) : cache_(cache), sandbox_(policy) {}

  void try_file(const ReferencedFile& file) {
    catching({}, [&] { static_cast<void>(cache_.content(file).text()); });
  }

  void try_table(const Table& table, WithBadRows with_bad_rows) {
    catching({}, [&] {
      const TableContents& contents = cache_.all_rows(table);
      if (with_bad_rows == WithBadRows::no) return;
      for (const Diagnostic& error : contents.bad_rows) add(error, {});
    });
  }

  void try_matcher(const Matcher& matcher, const std::string& rule) {
    for (const auto& regex : matcher.regexes) catching(rule, [&] { cache_.compiled(*regex); });
  }

  void try_site_lua() {
    if (auto error = sandbox_.verify_site_file(cache_)) add(*std::move(error), {});
  }

  void try_lua(const LuaExpression& expression, const std::string& rule) {
    if (auto error = sandbox_.verify(expression, cache_)) add(*std::move(error), rule);
  }

  std::vector<Diagnostic> errors;

 private:
  template <class Attempt>
  void catching(const std::string& rule, const Attempt& attempt) {
    try {
      attempt();
    } catch (const RuleFault& fault) {
      add(fault.diagnostic, rule);
    }
  }

  // An error in site.lua comes back for every expression.
  void add(Diagnostic error, const std::string& rule) {
    if (!seen_.insert(to_text(error)).second) return;
    error.rule = rule;
    errors.push_back(std::move(error));
  }

  PolicyCache& cache_;
  LuaSandbox sandbox_;
  std::set<std::string> seen_;
};

}  // namespace

std::vector<Diagnostic> deferred_errors(const Policy& policy, PolicyCache& cache,
                                        WithBadRows with_bad_rows) {
  DeferredErrors found(policy, cache);
  for (const auto& file : policy.referenced_files) found.try_file(*file);
  for (const auto& table : policy.tables) found.try_table(*table, with_bad_rows);
  found.try_site_lua();
  for (const auto& [name, fact] : policy.site_facts) {
    if (fact->lua) found.try_lua(*fact->lua, {});
  }
  for (const SiteOption& option : policy.options) {
    if (option.match) found.try_matcher(*option.match, {});
  }
  for (const Rule& rule : policy.rules) {
    for (const Clause* clause : clauses_of(rule)) {
      for (const Entry& entry : clause->entries) found.try_matcher(entry.matcher, rule.name);
      if (clause->lua) found.try_lua(*clause->lua, rule.name);
    }
    for (const Edit& edit : rule.edits) {
      if (const auto* lua = std::get_if<LuaExpression>(&edit.value)) found.try_lua(*lua, rule.name);
    }
  }
  return std::move(found.errors);
}

}  // namespace spolicy
