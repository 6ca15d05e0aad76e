#include "spank/policy/lua/indirect_facts.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/lua/names.hpp"
#include "spank/policy/lua/tokens.hpp"

namespace spolicy {
namespace {

using LuaPaths = std::vector<LuaPath>;

// The definitions in site.lua, by the names through which other code gets at them.
class SiteDefinitions {
 public:
  explicit SiteDefinitions(const Policy& policy) {
    LuaPaths others;
    for (const auto& file : policy.settings.lua) {
      try {
        const FileContent content(*file, file->read());
        for (const LuaStatement& statement : lua_statements(content.text())) add(statement, others);
      } catch (const RuleFault&) {
        is_complete = false;
      }
    }
    // Any other statement, such as register(f), may store a function under any name that it
    // reaches.
    const LuaPaths& body = bodies_.emplace_back(std::move(others));
    std::set<std::string_view> names;
    for (const LuaPath* path : reached_from(body)) {
      if (path->variable() != "job") names.insert(path->variable());
    }
    names.erase("");
    for (const std::string_view name : names) by_name_.emplace(name, &body);
  }

  // The paths of `start` itself, and those of the definitions that it reaches.
  [[nodiscard]] std::vector<const LuaPath*> reached_from(const LuaPaths& start) const {
    std::vector<const LuaPath*> reached;
    for (const LuaPath& path : start) reached.push_back(&path);
    std::set<const LuaPaths*> seen;
    const auto follow = [&](const Index& index, std::string_view name) {
      for (auto [entry, end] = index.equal_range(name); entry != end; ++entry) {
        if (!seen.insert(entry->second).second) continue;
        for (const LuaPath& path : *entry->second) reached.push_back(&path);
      }
    };
    // NOLINTNEXTLINE(modernize-loop-convert): the loop adds to the list.
    for (std::size_t at = 0; at < reached.size(); ++at) {
      const std::string_view path = reached[at]->name;
      if (path.starts_with("job.")) continue;
      for (const std::string_view name : split(path, '.')) follow(by_name_, name);
      follow(by_table_, path.substr(path.rfind('.') + 1));
    }
    return reached;
  }

  // Whether site.lua sets the variable to a table of its own, which is therefore not the job.
  [[nodiscard]] bool is_table(std::string_view variable) const {
    return tables_.contains(variable);
  }

  bool is_complete = true;

 private:
  using Index = std::multimap<std::string, const LuaPaths*, std::less<>>;

  void add(const LuaStatement& statement, LuaPaths& others) {
    LuaPaths paths = statement.is_data ? LuaPaths() : lua_paths(statement.body);
    const LuaPaths targets = lua_paths(statement.target);
    if (targets.empty()) others.insert(others.end(), paths.begin(), paths.end());
    if (targets.size() == 1 && LuaTokens(statement.body).next().is("{")) {
      tables_.insert(targets.front().name);
    }
    if (targets.empty() || paths.empty()) return;
    const LuaPaths& body = bodies_.emplace_back(std::move(paths));
    for (const LuaPath& target : targets) {
      const auto names = split(target.name, '.');
      for (std::size_t at = 0; at < names.size(); ++at) {
        (at + 1 == names.size() ? by_name_ : by_table_).emplace(names[at], &body);
      }
    }
  }

  std::deque<LuaPaths> bodies_;
  // `function site.ok()` is reached by the name `ok`, and by `site` where no member follows that.
  Index by_name_;
  Index by_table_;
  std::set<std::string, std::less<>> tables_;
};

// Collects the facts of one expression.
class IndirectFactFinder {
 public:
  IndirectFactFinder(const Policy& policy, const SiteDefinitions& site)
      : policy_(policy), site_(site) {}

  IndirectFacts find(const LuaExpression& expression) && {
    const LuaPaths own = lua_paths(expression.source);
    const auto reached = site_.reached_from(own);
    for (const LuaPath* path : reached) {
      if (path->name == "_G" || path->name == "_ENV") may_be_more_ = true;
      const std::string dotted = "." + path->name + ".";
      if (const std::size_t job = dotted.find(".job."); job != std::string::npos) {
        add(dotted.substr(job + std::string_view(".job.").size()), path->is_indexed);
      }
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the loop adds to the list.
    for (std::size_t at = 0; at < handed_on_.size(); ++at) {
      const std::string group = handed_on_[at];
      for (const LuaPath* path : reached) add_as_member_of(group, *path);
    }
    for (const Fact& named : expression.facts) facts_.erase(named.name);
    IndirectFacts found{.may_be_more = may_be_more_ || !site_.is_complete};
    for (auto& [name, fact] : facts_) found.facts.push_back(std::move(fact));
    return found;
  }

 private:
  // `members` is what follows `job`, with a dot after each. Returns whether the job has them.
  bool add(const std::string& members, bool is_indexed) {
    if (is_indexed && add_fact(members + "NAME")) return true;
    std::string_view name = members;
    if (!name.empty()) name.remove_suffix(1);
    if (!name.empty() && !is_fact_group(policy_, name)) return add_fact(name);
    if (is_indexed) may_be_more_ = true;
    if (std::ranges::count(handed_on_, members) == 0) handed_on_.push_back(members);
    return true;
  }

  bool add_fact(std::string_view name) {
    auto fact = find_fact(policy_, name);
    if (fact) facts_.emplace(fact->name, *fact);
    return fact.has_value();
  }

  // Takes each name in the path for the variable that holds the group.
  void add_as_member_of(const std::string& group, const LuaPath& path) {
    if (path.variable() == "job") return;
    const bool is_own_table = site_.is_table(path.variable());
    std::size_t dot = path.name.find('.');
    if (is_own_table && dot != std::string::npos) dot = path.name.find('.', dot + 1);
    for (; dot != std::string::npos; dot = path.name.find('.', dot + 1)) {
      if (add(group + path.name.substr(dot + 1) + ".", path.is_indexed)) return;
    }
    if (path.is_indexed && !is_own_table) may_be_more_ = true;
  }

  const Policy& policy_;
  const SiteDefinitions& site_;
  std::map<std::string, Fact> facts_;
  List handed_on_;  // The groups that are used as values: "" for `job`, "env." for `job.env`.
  bool may_be_more_ = false;
};

}  // namespace

bool add_indirect_facts(Policy& policy) {
  if (policy.lua_expression_count == 0) return false;
  const SiteDefinitions site(policy);
  bool found_any = false;
  for (const LuaExpression* expression : lua_expressions(policy)) {
    IndirectFacts& indirect = const_cast<LuaExpression*>(expression)->indirect;
    indirect = IndirectFactFinder(policy, site).find(*expression);
    found_any = found_any || !indirect.facts.empty();
  }
  return found_any;
}

}  // namespace spolicy
