#include "spank/cli/replay/possible_spellings.hpp"

#include <algorithm>

namespace spolicy {
namespace {

// Lua can read any fact, and one rewrite can change what every later rule sees.
OptionSet options_read(const Rule& rule, const OptionSet& same) {
  OptionSet options;
  const auto add = [&](const std::vector<const Fact*>& facts) {
    for (const Fact* fact : facts)
      options |= fact->site() != nullptr ? ~OptionSet() : options_to_vary(*fact, same);
  };
  add(facts_read(rule));
  for (const Clause* clause : clauses_of(rule)) {
    if (clause->lua) return ~OptionSet();
  }
  for (const Edit& edit : rule.edits) {
    const OptionSet target = option_set(edit.option);
    if (std::holds_alternative<LuaExpression>(edit.value) ||
        std::holds_alternative<FirstFit>(edit.value) || moves_job(edit))
      return ~OptionSet();
    options |= target;
    add(facts_read(edit));
  }
  return options;
}

}  // namespace

bool moves_job(const Edit& edit) { return edit.option == "partition" || edit.option == "account"; }

OptionSet options_to_vary(const Fact& fact, const OptionSet& same) {
  static const OptionSet memory = option_set("mem"), counts = option_set("ntasks gpus");
  OptionSet options = options_of(fact);
  if (fact.kind != Fact::Kind::row || fact.site() != nullptr) return options;
  options &= ~same;
  return (options & memory).any() ? options | counts : options;
}

OptionSet options_same_as_default(const Policy& policy, const PastRequest& request) {
  static const OptionSet of_user = option_set("account qos");
  return policy.settings.look_up_defaults ? request.same_by_default
                                          : request.same_by_default & ~of_user;
}

const std::vector<OptionSet>& PossibleSpellings::options_read_by_rules(const OptionSet& same) {
  for (const auto& [key, reads] : options_read_cache_) {
    if (key == same) return reads;
  }
  OptionSet for_every_check;
  for (const Rule& rule : policy_.rules) {
    if (rule.kind != Rule::Kind::check) for_every_check |= options_read(rule, same);
  }
  std::vector<OptionSet> reads{for_every_check};
  for (const Rule& rule : policy_.rules) {
    const OptionSet options = for_every_check | options_read(rule, same);
    if (std::ranges::find(reads, options) == reads.end()) reads.push_back(options);
  }
  return options_read_cache_.emplace_back(same, std::move(reads)).second;
}

void PossibleSpellings::start(const PastRequest& request) {
  request_ = &request;
  groups_.clear();
  for (const OptionSet& options :
       options_read_by_rules(options_same_as_default(policy_, request))) {
    Group group;
    std::size_t combinations = 1;
    for (std::size_t at = 0; at < request.alternatives.size(); ++at) {
      const Alternatives& each = request.alternatives[at];
      if (each.spellings.size() < 2 || (each.options & options).none()) continue;
      group.alternatives.push_back(at);
      combinations *= each.spellings.size();
    }
    if (std::ranges::find(groups_, group.alternatives, &Group::alternatives) != groups_.end())
      continue;
    group.is_judged.resize(combinations);
    groups_.push_back(std::move(group));
  }
}

bool PossibleSpellings::needs_judging(const std::vector<std::size_t>& spellings) {
  bool is_new = false;
  for (Group& group : groups_) {
    std::size_t combination = 0;
    for (const std::size_t at : group.alternatives)
      combination = combination * request_->alternatives[at].spellings.size() + spellings[at];
    is_new = is_new || !group.is_judged[combination];
    group.is_judged[combination] = true;
  }
  return is_new;
}

}  // namespace spolicy
