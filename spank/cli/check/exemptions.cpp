#include "spank/cli/check/exemptions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "parser/values/numbers.hpp"
#include "spank/host/system/this_host.hpp"
#include "spank/host/system/users.hpp"

namespace spolicy {
namespace {

const Value* fixed_bound(const std::optional<Bound>& bound) {
  return bound ? std::get_if<Value>(&*bound) : nullptr;
}

bool never_holds_again(const Entry& entry, const Value& today) {
  if (entry.fact.name != "today") return false;
  const Matcher& matcher = entry.matcher;
  if (const Value* last = fixed_bound(matcher.max))
    return matcher.max_excluded ? *last <= today : *last < today;
  return !matcher.values.empty() && matcher.facts.empty() &&
         std::ranges::max(matcher.values) < today;
}

bool always_holds_now(const Clause& clause, const Value& today) {
  if (clause.lua || clause.entries.size() != 1) return false;
  const auto& [fact, matcher, where] = clause.entries.front();
  const Value* first = fixed_bound(matcher.min);
  return fact.name == "today" && first != nullptr && !matcher.max &&
         (matcher.min_excluded ? *first < today : *first <= today);
}

bool has_lapsed(const Rule& rule, const Value& today) {
  const auto is_over = [&](const Clause& clause) {
    return std::ranges::any_of(clause.entries,
                               [&](const Entry& each) { return never_holds_again(each, today); });
  };
  return (!rule.when.empty() && std::ranges::all_of(rule.when, is_over)) ||
         std::ranges::any_of(rule.unless,
                             [&](const Clause& each) { return always_holds_now(each, today); });
}

// Empty for a fact that names neither.
std::string_view user_or_group(std::string_view fact) {
  if (fact == "user") return "user";
  return fact == "group" || fact == "groups" ? "group" : "";
}

class UnknownNames {
 public:
  UnknownNames(PolicyCache& cache, const std::vector<TestCase>& tests) : cache_(cache) {
    for (const TestCase& test : tests) {
      for (const auto& [fact, value] : test.facts) {
        const auto* list = std::get_if<List>(&value);
        for (const std::string& name : list != nullptr ? *list : List{to_text(value)})
          stated_.emplace(user_or_group(fact), name);
      }
    }
  }

  List messages_for(const Entry& entry) {
    const std::string_view kind = user_or_group(entry.fact.name);
    List messages;
    const auto is_stated = [&](const Value& name) {
      return stated_.contains({kind, to_text(name)});
    };
    if (kind.empty() || std::ranges::any_of(entry.matcher.values, is_stated)) return messages;
    for (const Value& value : entry.matcher.values) {
      if (is_unknown(kind, to_text(value)))
        messages.push_back(fmt::format("this host knows no {} \"{}\"", kind, to_text(value)));
    }
    if (const auto& file = entry.matcher.file; file && lists_nobody(kind, *file))
      messages.push_back(fmt::format("this host knows no {} in {}", kind, file->path()));
    return messages;
  }

 private:
  // One that has no name goes by its number.
  [[nodiscard]] bool is_unknown(std::string_view kind, const std::string& name) const {
    if (stated_.contains({kind, name}) || parse_integer(name)) return false;
    return kind == "user" ? std::holds_alternative<Absent>(find_user(name))
                          : std::holds_alternative<Absent>(find_group(name));
  }

  // A long list is likely to have some who have left, and each name costs a look-up.
  bool lists_nobody(std::string_view kind, const ReferencedFile& file) try {
    constexpr std::size_t most_looked_up = 100;
    const auto names = cache_.list(file).lines();
    return !names.empty() && names.size() <= most_looked_up &&
           std::ranges::all_of(names,
                               [&](auto name) { return is_unknown(kind, std::string(name)); });
  } catch (const RuleFault&) {
    return false;  // deferred_errors reports a file that cannot be read.
  }

  PolicyCache& cache_;
  std::set<std::pair<std::string_view, std::string>> stated_;
};

}  // namespace

std::vector<Diagnostic> exemption_warnings(const Policy& policy, PolicyCache& cache,
                                           const std::vector<TestCase>& stated) {
  std::vector<Diagnostic> found;
  const Answer today = local_date();
  UnknownNames names(cache, stated);
  for (const Rule& rule : policy.rules) {
    if (rule.kind != Rule::Kind::exemption || rule.broken) continue;
    if (const auto* day = std::get_if<Value>(&today); day != nullptr && has_lapsed(rule, *day)) {
      found.push_back(
          {rule.where, "this exemption has ended", "Remove it, or move its date.", rule.name});
      continue;
    }
    for (const Clause& clause : rule.when) {
      for (const Entry& entry : clause.entries) {
        for (const std::string& message : names.messages_for(entry))
          found.push_back({entry.where, message, "Mend the name, or remove it.", rule.name});
      }
    }
  }
  return found;
}

}  // namespace spolicy
