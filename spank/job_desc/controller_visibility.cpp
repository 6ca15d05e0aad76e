#include "spank/job_desc/controller_visibility.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "parser/conflicts/exclusive_options.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/stated_site.hpp"
#include "spank/policy/rewrite/undone_rewrites.hpp"

namespace spolicy {
namespace {

template <class Item>
bool is_listed(const std::vector<Item>& items, const Item& item) {
  return std::ranges::find(items, item) != items.end();
}

bool arrives_as(const Fact& fact, Fidelity fidelity) {
  const OptionField* field = field_of(fact);
  return field != nullptr && field->fidelity == fidelity;
}

// The options that the rule may add, drop or change.
void add_rewritten_options(const Rule& rule, std::set<std::string_view>& options) {
  if (rule.level == Level::audit) return;
  for (const Edit& edit : rule.edits) {
    options.insert(edit.option);
    if (edit.verb == Edit::Verb::add && edit.option == "constraint") options.insert("prefer");
    if (edit.verb != Edit::Verb::set) continue;
    for (const auto dropped : alternative_options(edit.option)) options.insert(dropped);
  }
}

bool reads_given(const Rule& rule, const std::set<std::string_view>& options) {
  return std::ranges::any_of(facts_read(rule), [&](const Fact* fact) {
    return fact->kind == Fact::Kind::given && options.contains(fact->key);
  });
}

// The facts that the policy's rules read, or fill into their messages.
std::vector<const Fact*> facts_used(const Policy& policy) {
  std::vector<const Fact*> facts;
  for (const Rule& rule : policy.rules) {
    for (const Fact* fact : facts_read(rule)) facts.push_back(fact);
    for (const auto* text : {&rule.message, &rule.hint}) {
      if (*text) std::ranges::copy(facts_read(**text), std::back_inserter(facts));
    }
  }
  return facts;
}

// Lua can compute a fact's name, and the fact `changed` can list any other.
bool may_read_any_fact(const Rule& rule) {
  const auto lists_facts = [](const Entry& entry) {
    return entry.fact.details().allowed == AllowedValues::fact_names;
  };
  return rule.kind != Rule::Kind::rewrite &&
         std::ranges::any_of(clauses_of(rule), [&](const Clause* clause) {
           return clause->lua || std::ranges::any_of(clause->entries, lists_facts);
         });
}

std::vector<const OptionField*> fields_needed(const Policy& policy, bool wants_all) {
  const auto is_derived = [](const auto& each) { return each.second->lua.has_value(); };
  const bool all = wants_all || may_audit(policy) ||
                   std::ranges::any_of(policy.rules, may_read_any_fact) ||
                   std::ranges::any_of(policy.site_facts, is_derived) || !policy.rewrites.empty();
  const Fact can_run = find_fact(policy, fact_that_answers(Question::can_run, {})).value();
  std::set<std::string_view> named;
  for (const Fact* fact : facts_used(policy)) {
    // Each of these may depend on all that decides where the job can run.
    const Fact& source = fact->is_from_cluster_records() ? can_run : *fact;
    for (const auto option : options_behind(source)) named.insert(option);
  }
  std::vector<const OptionField*> fields;
  for (const OptionField& field : all_option_fields()) {
    if (field.fidelity == Fidelity::unread) continue;
    if (all || field.always_read || named.contains(field.option)) fields.push_back(&field);
  }
  return fields;
}

template <class Test>
bool lua_reads(const Clause& clause, const Test& is_wanted) {
  return clause.lua && (std::ranges::any_of(clause.lua->facts, is_wanted) ||
                        std::ranges::any_of(clause.lua->indirect.facts, is_wanted));
}

bool may_read_unlisted_facts(const Rule& rule) {
  const auto is_open = [](const std::optional<LuaExpression>& lua) {
    return lua && lua->indirect.may_be_more;
  };
  return std::ranges::any_of(clauses_of(rule),
                             [&](const Clause* clause) { return is_open(clause->lua); }) ||
         std::ranges::any_of(facts_read(rule), [&](const Fact* fact) {
           return fact->site() != nullptr && is_open(fact->site()->lua);
         });
}

// With those that the values of its rewrites read.
std::vector<const Fact*> facts_needed_by(const Rule& rule) {
  std::vector<const Fact*> facts = facts_read(rule);
  for (const Edit& edit : rule.edits) {
    if (controller_can_make(edit, true))
      std::ranges::copy(facts_read(edit), std::back_inserter(facts));
  }
  return facts;
}

// "cost, and so env.RATE" for a fact that the rule reads through one of the site's.
std::string name_in_reason(const std::vector<const Fact*>& read, const Fact& fact) {
  const auto has_name = [&fact](const Fact* other) { return other->name == fact.name; };
  for (const Fact* other : read) {
    if (has_name(other)) break;
    if (other->site() != nullptr && std::ranges::any_of(with_inputs({other}), has_name)) {
      return fmt::format("{}, and so {}", other->name, fact.name);
    }
  }
  return fact.name;
}

std::string targets_of(const Rule& rule, const std::function<bool(const Edit&)>& is_wanted) {
  List names;
  for (const Edit& edit : rule.edits) {
    if (is_wanted(edit)) names.push_back(shown_target(edit.option));
  }
  return join(names, ", ");
}

std::optional<std::string> why_partly_made(const Rule& rule) {
  if (auto lost = targets_of(rule, [](auto& edit) { return !controller_can_make(edit, true); });
      !lost.empty()) {
    return "the controller cannot rewrite " + lost;
  }
  if (auto lost = targets_of(rule, [](auto& edit) { return !controller_can_make(edit, false); });
      !lost.empty()) {
    return fmt::format("the controller can rewrite {} only in a batch job", lost);
  }
  return std::nullopt;
}

// An update has a command of its own, so `when.command = "sbatch"` leaves it out.
bool leaves_out_updates(const Rule& rule) {
  const auto names_update = [](bool is_named) {
    return [is_named](const Clause& clause) {
      return std::ranges::any_of(clause.entries, [is_named](const Entry& entry) {
        return entry.fact.details().allowed == AllowedValues::commands &&
               is_listed(entry.matcher.values, Value(std::string(update_command))) == is_named;
      });
    };
  };
  const auto may_change = [](const Fact* fact) { return depends_on_options(*fact); };
  const auto binds = [](const Edit& edit) { return binds_updates(edit, true); };
  return (std::ranges::any_of(rule.when, names_update(false)) ||
          std::ranges::any_of(rule.unless, names_update(true))) &&
         (rule.kind == Rule::Kind::check ? std::ranges::any_of(facts_read(rule), may_change)
                                         : std::ranges::any_of(rule.edits, binds));
}

// Whether the rule tests only that the fact is there, and never its value.
bool tests_presence_only(const Rule& rule, const Fact& fact) {
  bool tested = false;
  for (const Clause* clause : clauses_of(rule)) {
    if (lua_reads(*clause, [&fact](const Fact& read) { return read.name == fact.name; })) {
      return false;
    }
    for (const Entry& entry : clause->entries) {
      if (entry.fact.number != fact.number) continue;
      if (!entry.matcher.present) return false;
      tested = true;
    }
  }
  return tested;
}

// The controller accepts an interactive job if it passes as either salloc or srun.
bool tells_salloc_from_srun(const Rule& rule) {
  const auto is_command = [](const Fact& fact) {
    return fact.details().allowed == AllowedValues::commands;
  };
  const auto tells_apart = [&](const Entry& entry) {
    const Matcher& matcher = entry.matcher;
    return is_command(entry.fact) && (is_listed(matcher.values, Value(std::string("salloc"))) !=
                                          is_listed(matcher.values, Value(std::string("srun"))) ||
                                      !matcher.globs.empty() || !matcher.regexes.empty());
  };
  return std::ranges::any_of(clauses_of(rule), [&](const Clause* clause) {
    return lua_reads(*clause, is_command) || std::ranges::any_of(clause->entries, tells_apart);
  });
}

// Empty if the controller sees the fact for every job.
std::string_view why_not_always_visible(const Policy& policy, const Fact& fact) {
  if (fact.kind == Fact::Kind::row) return fact.row->visibility.why_not_always;
  const SiteOption* declared = find_site_option(policy, fact.key);
  if (fact.kind == Fact::Kind::given && declared != nullptr && declared->default_value) {
    return "whose default arrives as if the user had typed it";
  }
  if (arrives_as(fact, Fidelity::derived)) return "which Slurm also fills in by itself";
  const OptionField* field = field_of(fact);
  return field != nullptr ? field->why_not_always : std::string_view();
}

// An update can bring a job under the rule through one fact, while the gate cannot see another.
std::optional<std::string> why_updates_may_pass(const Policy& policy, const Rule& rule) {
  const std::vector<const Fact*> own = facts_read(rule);
  for (const Fact* fact : own) {
    const OptionField* field = field_of(*fact);
    if (field == nullptr || is_shown_for_queued_job(*field)) continue;
    const auto may_change = [fact](const Fact* other) {
      return other->name != fact->name && depends_on_options(*other) &&
             !other->key.starts_with("site-");
    };
    const auto may_end_exemption = [&](std::size_t index) {
      const Rule& exemption = policy.rules[index];
      return lifts(exemption, rule) && std::ranges::any_of(facts_read(exemption), may_change);
    };
    if (std::ranges::any_of(own, may_change) ||
        std::ranges::any_of(policy.exemptions, may_end_exemption)) {
      return fmt::format("it reads {}, and on scontrol update the job's record does not show --{}",
                         fact->name, field->option);
    }
  }
  return std::nullopt;
}

}  // namespace

bool controller_can_make(const Edit& edit, bool is_batch) {
  const OptionField* field = find_option_field(edit.option);
  if (variable_named(edit.option) || (field != nullptr && field->encoding == Encoding::path))
    return is_batch;
  return reaches_controller(edit.option);
}

ControllerVisibility::ControllerVisibility(const Policy& policy, Fields fields)
    : policy_(policy),
      audits_(may_audit(policy)),
      fields_(fields_needed(policy, fields == Fields::all)) {
  for (const SiteOption& option : policy.options) site_options_.push_back("site-" + option.name);
  const auto arrives_changed = [](const Fact* fact) {
    return arrives_as(*fact, Fidelity::presence);
  };
  for (const Rule& rule : policy.rules) {
    // A client-only exemption runs too, since its other conditions can show that a job is not
    // exempt. But it must not compare text that Slurm has changed.
    const bool useful_exemption = rule.kind == Rule::Kind::exemption &&
                                  std::ranges::none_of(facts_read(rule), arrives_changed);
    runs_.push_back(useful_exemption || !why_never_runs(rule));
  }
  std::set<std::string_view> rewritten;
  for (const std::size_t index : policy.rewrites) {
    const Rule& rule = policy.rules[index];
    add_rewritten_options(rule, rewritten);
    const auto is_unsure = [&](std::size_t exemption) {
      const Rule& each = policy.rules[exemption];
      return lifts(each, rule) && (why_never_runs(each) || why_not_always_seen(each));
    };
    if (!runs_[index] || why_not_always_seen(rule) ||
        std::ranges::any_of(policy.exemptions, is_unsure)) {
      add_rewritten_options(rule, unconfirmed_);
    }
    if (!runs_[index]) continue;
    for (const Edit& edit : rule.edits) edited_.insert(edit.option);
  }
  const auto needs_mark = [&](const Rule& rule) {
    return rule.kind != Rule::Kind::rewrite &&
           (reads_given(rule, rewritten) || may_read_unlisted_facts(rule));
  };
  checks_need_mark_ = !rewritten.empty() && std::ranges::any_of(policy.rules, needs_mark);
}

bool ControllerVisibility::knows(const Fact& fact, const UncertainFields& uncertain) const {
  if (why_never_visible(fact)) return false;
  if (fact.kind == Fact::Kind::row) {
    return !is_listed(uncertain.ambiguities, fact.row->visibility.unless);
  }
  const std::string_view option = fact.key;
  return !is_listed(uncertain.options, option) &&
         (fact.kind != Fact::Kind::given || !is_listed(uncertain.typed, option));
}

std::optional<std::string_view> ControllerVisibility::why_never_visible(const Fact& fact) const {
  if (fact.kind == Fact::Kind::row) {
    if (fact.row->visibility.needs_snapshot && !policy_.settings.snapshot_path) {
      return "which the controller learns only from a snapshot; set site.snapshot";
    }
    const std::string_view reason = fact.row->visibility.why_never;
    return reason.empty() ? std::nullopt : std::optional(reason);
  }
  if (fact.key.starts_with("site-")) return std::nullopt;
  const OptionField* field = field_of(fact);
  // --gpus-per-node has no field of its own: it arrives in that of --gres.
  if (fact.key == "gpus-per-node" || (field != nullptr && field->fidelity == Fidelity::effect)) {
    return "which arrives merged with other options; gpus, gpus_per_node and gres.NAME hold here";
  }
  if (field == nullptr) return "which the controller never learns";
  return std::nullopt;
}

std::optional<std::string> ControllerVisibility::why_never_runs(const Rule& rule) const {
  if (!rule.lints.empty()) return "lints read the script and the command line";
  auto hidden = why_facts_are_hidden(rule);
  if (hidden || rule.kind != Rule::Kind::rewrite) return hidden;
  if (std::ranges::none_of(rule.edits,
                           [](const Edit& edit) { return controller_can_make(edit, true); })) {
    return why_partly_made(rule);
  }
  const auto tries_names = [](const Edit& edit) {
    return std::holds_alternative<FirstFit>(edit.value);
  };
  if (std::ranges::any_of(rule.edits, tries_names) && !policy_.settings.snapshot_path) {
    return "first_fit reads can_run, which the controller learns only from a snapshot; set "
           "site.snapshot";
  }
  return std::nullopt;
}

std::optional<std::string> ControllerVisibility::why_client_only(const Rule& rule) const {
  auto reason = why_never_runs(rule);
  if (reason || rule.kind != Rule::Kind::rewrite || policy_.settings.rewrite_in_controller) {
    return reason;
  }
  return "it is a rewrite, and site.rewrite_in_controller is false";
}

std::optional<std::string> ControllerVisibility::why_facts_are_hidden(const Rule& rule) const {
  const auto read = facts_needed_by(rule);
  for (const Fact* fact : read) {
    if (const auto reason = why_never_visible(*fact)) {
      return fmt::format("it reads {}, {}", name_in_reason(read, *fact), *reason);
    }
    if (arrives_as(*fact, Fidelity::presence) && !tests_presence_only(rule, *fact)) {
      return fmt::format("the controller sees --{} only after Slurm has changed it", fact->key);
    }
  }
  return std::nullopt;
}

std::optional<std::string> ControllerVisibility::why_not_always_seen(const Rule& rule) const {
  if (may_read_unlisted_facts(rule)) {
    return "its Lua may read facts that the controller cannot see, since their names are known "
           "only when it runs";
  }
  const auto read = facts_needed_by(rule);
  for (const Fact* fact : read) {
    const std::string_view reason = why_not_always_visible(policy_, *fact);
    if (!reason.empty()) return fmt::format("it reads {}, {}", name_in_reason(read, *fact), reason);
  }
  if (tells_salloc_from_srun(rule)) {
    return "it tells salloc from srun, whose requests look alike from Slurm 23.02 on";
  }
  return std::nullopt;
}

std::optional<std::string> ControllerVisibility::way_round(const Rule& rule) const {
  if (auto reason = why_client_only(rule)) return reason;
  if (auto reason = why_partly_made(rule)) return reason;
  if (auto reason = why_not_always_seen(rule)) return reason;
  if (leaves_out_updates(rule)) {
    return "its condition on command leaves out scontrol update; interactive holds for updates too";
  }
  if (rule.kind == Rule::Kind::rewrite || !reads_given(rule, unconfirmed_)) return std::nullopt;
  return "it reads what the user gave for an option that only the plugin rewrites, and a user can "
         "forge the plugin's word for that; the name without dashes holds here";
}

std::optional<std::string> ControllerVisibility::why_doubt_passes(const Rule& rule) const {
  for (const std::size_t index : policy_.exemptions) {
    const Rule& exemption = policy_.rules[index];
    if (rule.kind != Rule::Kind::exemption && lifts(exemption, rule) && way_round(exemption)) {
      return fmt::format("the controller cannot always tell whom {} exempts", exemption.name);
    }
  }
  return why_updates_may_pass(policy_, rule);
}

std::optional<std::string> ControllerVisibility::why_partly_judged(const Rule& rule) const {
  if (why_client_only(rule)) return std::nullopt;
  if (auto reason = way_round(rule)) return reason;
  if (!open_caps_) open_caps_.emplace(policy_);
  for (const Edit& edit : rule.edits) {
    if (const auto cap = open_caps_->of(rule, edit)) {
      return fmt::format("{}; a check with {} closes that", cap->way_round, cap->limit);
    }
  }
  const auto drops_gpus = [](const Edit& edit) {
    return has_word("gres gpus-per-node", edit.option) && edit.verb == Edit::Verb::unset;
  };
  if (std::ranges::count_if(rule.edits, drops_gpus) == 1) {
    return "only sbatch shows the controller whether GPUs were asked for by --gres or by "
           "--gpus-per-node, so it holds for both";
  }
  return rule.must_hold ? std::nullopt : why_doubt_passes(rule);
}

bool ControllerVisibility::waives_checks(const Rule& rule) const {
  if (rule.kind != Rule::Kind::exemption || !why_client_only(rule)) return false;
  const auto is_waived = [&](std::size_t index) {
    const Rule& lifted = policy_.rules[index];
    return lifts(rule, lifted) && !why_client_only(lifted);
  };
  return std::ranges::any_of(policy_.checks, is_waived, &IndexedRule::index) ||
         std::ranges::any_of(policy_.rewrites, is_waived);
}

}  // namespace spolicy
