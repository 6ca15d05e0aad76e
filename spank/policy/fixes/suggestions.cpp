#include "spank/policy/fixes/suggestions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "parser/conflicts/exclusive_options.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/messages/choices.hpp"
#include "spank/policy/messages/hints.hpp"
#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {
namespace {

using OptionChanges = std::vector<OptionChange>;

OptionChanges changes_by(const Job& job, Edit::Verb verb, std::string_view option,
                         const std::optional<std::string>& value) {
  EditResult result =
      changes_for(job.given, verb, std::string(option), value, job.evaluation.submission.release);
  auto* changes = std::get_if<OptionChanges>(&result);
  return changes != nullptr ? std::move(*changes) : OptionChanges{};
}

// Gives the type to each of the job's requests for GPUs, or asks for one such GPU.
OptionChanges with_gpu_type(const Job& job, const Fact& fact, const std::string& type) {
  OptionChanges changes;
  for (const GivenOption* given : options_given_for(job.given, fact)) {
    const bool is_gres = given->name == "gres";
    if (!is_gres && !given->name.starts_with("gpus")) continue;
    List elements;
    const std::string text = given->text.value_or("");
    for (const Resource& each :
         gres_in_option(given->name, text, job.evaluation.submission.release)) {
      const std::string typed = fmt::format("{}{}:{}", is_gres ? "gpu:" : "", type, each.count);
      elements.push_back(each.name == "gpu" ? typed : each.text);
    }
    changes.push_back({given->name, Change::set, join(elements, ",")});
  }
  return changes.empty() ? changes_to_set(job, "gres", "gpu:" + type + ":1") : changes;
}

// Asking the controller for its nodes is too much for a hint, so this needs a snapshot.
List known_gpu_types(Job& job) {
  const Policy& policy = job.evaluation.policy;
  const auto types =
      policy.settings.snapshot_path ? known_value(job, "partition_info.gpu_types") : std::nullopt;
  if (types) return std::get<List>(*types);
  List named;
  for (const Rule& rule : policy.rules) {
    for (const Clause* clause : clauses_of(rule)) {
      const bool allows = !rule.forbid || clause != &*rule.forbid;
      for (const Entry& entry : clause->entries) {
        if (!allows || entry.fact.details().names != NameKind::gpu_type) continue;
        for (const Value& value : entry.matcher.values) named.push_back(to_text(value));
      }
    }
  }
  return named;
}

// The job's options without `unwanted`, which is an element of a list such as "-p a,b" or "-C a&b".
OptionChanges without_word(const GivenOption& given, const std::string& unwanted) {
  const std::string text = given.text.value_or("");
  const char separator = text.find('&') != std::string::npos   ? '&'
                         : text.find('|') != std::string::npos ? '|'
                                                               : ',';
  const auto elements = split(text, separator);
  List kept(elements.begin(), elements.end());
  if (std::erase(kept, unwanted) == 0 || kept.empty()) return {};
  return {{given.name, Change::set, join(kept, {&separator, 1})}};
}

// Slurm refuses these options in a job with no GPUs.
void drop_options_for_each_gpu(const Component& component, std::vector<OptionChange>& changes) {
  for (const char* option : {"cpus-per-gpu", "mem-per-gpu", "ntasks-per-gpu"}) {
    if (component.find(option) != nullptr) changes.push_back({option, Change::unset});
  }
}

class SuggestionList {
 public:
  SuggestionList(Job& job, const FailedEntry& failed) : job_(job), failed_(failed) {}

  std::vector<Suggestion> for_lua() && {
    const auto facts = facts_to_blame(*failed_.lua);
    for (const Fact* fact : facts) {
      if (has_order(fact->type)) add_number_suggestions(job_, failed_, *fact, found_);
    }
    for (const Fact* fact : facts) {
      if (has_order(fact->type)) continue;
      const auto options = options_behind(*fact);
      if (fact->type == Type::flag && fact->site() == nullptr && options.size() == 1)
        add(changes_to_set(job_, options[0], {}));
      drop(*fact);
    }
    return std::move(found_);
  }

  std::vector<Suggestion> for_entry() && {
    const Entry& entry = *failed_.entry;
    const Fact& fact = entry.fact;
    // can_run is mended through the job's obstacles.
    if (options_behind(fact).empty() || fact.details().why_missing != nullptr) return {};
    const bool is_unwanted = failed_.must_hold
                                 ? failed_.mismatch.value().kind == Mismatch::Kind::present
                                 : entry.matcher.present != false;
    if (has_order(fact.type)) {
      add_number_suggestions(job_, failed_, fact, found_);
    } else if (!is_unwanted && fact.site() == nullptr) {
      choose(entry);
    }
    if (fact.details().fixed_by_gpu_type && is_unwanted) {
      for (const std::string& type : known_gpu_types(job_)) add(with_gpu_type(job_, fact, type));
      return std::move(found_);
    }
    if (is_unwanted && fact.kind != Fact::Kind::row) spell_otherwise(fact.key);
    drop_word(fact);
    if (is_unwanted || has_order(fact.type)) drop(fact);
    return std::move(found_);
  }

 private:
  using Kind = FixedChanges::Kind;

  void add(OptionChanges changes, Kind kind = Kind::whole) {
    if (!changes.empty()) found_.emplace_back(FixedChanges{std::move(changes), kind});
  }

  [[nodiscard]] std::string users_value() const {
    const auto& mismatch = failed_.mismatch;
    return mismatch && mismatch->value ? to_text(*mismatch->value) : "";
  }

  void choose(const Entry& entry) {
    const Fact& fact = entry.fact;
    const std::string option(options_behind(fact).front());
    const bool is_bare = fact.type == Type::flag || is_given_bare(fact, std::nullopt);
    if (is_bare && !entry.matcher.has_choices()) return add(changes_to_set(job_, option, {}));
    if (fact.is_secret()) return;
    if (!entry.matcher.has_choices()) return ask_for_one_gpu(fact);
    const Choices choices = choices_for(job_, entry, users_value());
    // Of many, none is likelier to be the user's than another.
    if (choices.count > choices.nearest.size() && !choices.has_typo) return;
    // A pasted command must not charge a job to someone else's project.
    const bool is_charged = option == "account" || option == "wckey" || option.starts_with("site-");
    const bool is_from_facts = option != "account" && !entry.matcher.facts.empty();
    if (is_charged && choices.count > 1 && !choices.has_typo && !is_from_facts) return;
    if (fact.type != Type::list && !choices.has_typo) drop_word(fact);
    for (const std::string& choice : choices.nearest) {
      use(fact, option, choice, choices.has_typo);
      if (is_charged && choices.has_typo) break;
    }
  }

  void ask_for_one_gpu(const Fact& fact) {
    if (fact.details().names == NameKind::gpu_type) {
      for (const std::string& type : known_gpu_types(job_)) add(with_gpu_type(job_, fact, type));
    } else if (fact.key.starts_with("gpus")) {
      add(changes_to_set(job_, fact.key, "1"));
    }
  }

  void use(const Fact& fact, const std::string& option, const std::string& choice, bool is_typo) {
    if (fact.details().names == NameKind::gpu_type) return add(with_gpu_type(job_, fact, choice));
    if (is_given_bare(fact, Value(choice))) return add(changes_to_set(job_, option, {}));
    if (fact.type == Type::list && !is_typo) add(changes_by(job_, Edit::Verb::add, option, choice));
    const std::string typed(job_.given.text(option).value_or(""));
    const std::string wrong = users_value();
    const auto replaced = wrong.empty() ? std::nullopt : with_word_replaced(typed, wrong, choice);
    // Another element may be wrong too.
    add(changes_to_set(job_, option, replaced.value_or(choice)),
        replaced && typed != wrong ? Kind::first_step : Kind::whole);
  }

  void drop_word(const Fact& fact) {
    const auto typed = options_given_for(job_.given, fact);
    if (!typed.empty() && !fact.is_secret())
      add(without_word(*typed.front(), users_value()), Kind::first_step);
  }

  // Asks for the same memory, GPUs or CPUs with another option.
  void spell_otherwise(const std::string& option) {
    if (option == "gres" && !is_there(known_value(job_, "gpus"))) return;
    for (const auto& [other, element] : alternatives_to({option, option == "gres" ? "gpu" : ""})) {
      const bool is_gres = other == "gres";
      const std::string name = is_gres ? "gpus_per_node" : bare_name(other);
      const FactRow* row = find_fact_row(name);
      auto value = row != nullptr ? known_value(job_, name) : std::nullopt;
      // That fact is 1 for "--gpus=2", since the scheduler may use two nodes.
      const auto gpus = number_of(known_value(job_, "gpus"));
      const auto nodes = number_of(known_value(job_, "nodes"));
      if (name == "gpus_per_node" && gpus && nodes > 0) value = largest_share(*gpus, *nodes);
      if (!is_there(value)) continue;
      std::string text = to_text(value.value());
      const List types = std::get<List>(known_value(job_, "gpu_types").value_or(List{}));
      if (row->type == Type::count && name.starts_with("gpus") && types.size() == 1) {
        text.insert(0, types.front() + ":");
      }
      add(changes_to_set(job_, other, is_gres ? "gpu:" + text : text));
    }
  }

  void drop(const Fact& fact) {
    OptionChanges all;
    for (const GivenOption* given : options_given_for(job_.given, fact)) {
      const bool is_whole = fact.kind != Fact::Kind::row;
      all.push_back(change_to(
          given->name, is_whole ? std::nullopt : without_element(*given, element_counted(fact))));
      add({all.back()}, given->text ? Kind::last_resort : Kind::whole);
    }
    if (all.empty()) return;
    drop_options_for_each_gpu(job_.given, all);
    if (all.size() > 1) add(std::move(all), Kind::last_resort);
  }

  Job& job_;
  const FailedEntry& failed_;
  std::vector<Suggestion> found_;
};

FixedChanges::Kind kind_of_fix(const Obstacle& obstacle, const Component& component,
                               const Fix& fix) {
  if (std::ranges::any_of(fix, [](const auto& change) { return !change.value; }))
    return FixedChanges::Kind::last_resort;
  const auto asked = component.text(fix.front().option);
  const bool is_typo = obstacle.check <= Check::license && &fix == &obstacle.suggestions.front() &&
                       asked && nearest(lower_case(*asked), Names{fix.front().value.value()});
  return is_typo ? FixedChanges::Kind::correction : FixedChanges::Kind::whole;
}

}  // namespace

std::vector<OptionChange> changes_to_set(const Job& job, std::string_view option,
                                         const std::optional<std::string>& value) {
  return changes_by(job, option == "licenses" ? Edit::Verb::add : Edit::Verb::set, option, value);
}

std::string element_counted(const Fact& fact) {
  return fact.kind == Fact::Kind::row && !fact.key.empty() ? fact.key : "gpu";
}

std::vector<Suggestion> suggestions_for(Job& job, const Rule* rule, const FailedEntry& failed) {
  SuggestionList list(job, failed);
  auto found = failed.entry != nullptr ? std::move(list).for_entry() : std::move(list).for_lua();
  if (rule == nullptr) return found;
  // A job with GPUs should go to the partition that allows them, and not lose them.
  for (const Clause& clause : rule->unless) {
    for (const Entry& entry : clause.entries) {
      if (entry.fact.details().names != NameKind::partition) continue;
      for (const Value& name : entry.matcher.values) {
        found.emplace_back(FixedChanges{changes_to_set(job, "partition", to_text(name))});
      }
    }
  }
  return found;
}

std::vector<Suggestion> suggestions_for(const Obstacle& obstacle, const Component& component,
                                        Release release) {
  std::vector<Suggestion> found;
  found.reserve(obstacle.suggestions.size());
  for (const Fix& fix : obstacle.suggestions)
    found.emplace_back(FixedChanges{fix, kind_of_fix(obstacle, component, fix)});
  for (const GivenOption* given : options_behind(obstacle, component)) {
    if (const auto number = number_in(*given, obstacle.subject, Direction::lower, release)) {
      found.emplace_back(NumberChange{given->name, *number, Direction::lower});
      add_step_to_one(*given, *number, found);
    }
    // With no --account, the job would be charged to the default one.
    if (given->name == "partition" || given->name == "account") continue;
    std::vector<OptionChange> drops{
        change_to(given->name, without_element(*given, obstacle.subject))};
    if (!drops.front().value && obstacle.check == Check::gres_kind && obstacle.subject == "gpu") {
      drop_options_for_each_gpu(component, drops);
    }
    found.emplace_back(FixedChanges{std::move(drops), FixedChanges::Kind::last_resort});
  }
  return found;
}

}  // namespace spolicy
