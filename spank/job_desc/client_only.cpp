#include "spank/job_desc/client_only.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "parser/values/text.hpp"
#include "spank/job_desc/field_table.hpp"

namespace spolicy {
namespace {

struct Gap {
  std::string_view names;  // Separated by spaces.
  std::string_view reason;
};

constexpr std::string_view never_sent = "which the controller never learns";

// By the names of the table of facts.
constexpr std::array facts_never_told = {
    Gap{"argv env. in_job os script script_args", never_sent},
    Gap{"submit_node.extra submit_node.extra. submit_node.features",
        "and Slurm shows this gate no node's record"},
};

constexpr std::array facts_partly_told = {
    Gap{"component components", "and a heterogeneous job arrives one component at a time"},
    Gap{"workdir", "and salloc does not send its --chdir"},
};

constexpr std::array options_partly_told = {
    Gap{"error output", "which only sbatch sends"},
    Gap{"mail-type", "and NONE arrives as no option at all"},
};

// To set one of a group drops the others, or hides them in the field that they share.
constexpr std::array<std::string_view, 5> rival_options = {
    "mem mem-per-cpu mem-per-gpu",
    "gres gpus gpus-per-node gpus-per-socket gpus-per-task tres-per-task ntasks-per-gpu",
    "cpus-per-task cpus-per-gpu",
    "exclusive oversubscribe",
    "requeue no-requeue",
};

bool among(const std::vector<std::string_view>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::optional<std::string_view> reason_in(std::span<const Gap> gaps, std::string_view name) {
  for (const Gap& gap : gaps) {
    if (among(split(gap.names, ' '), name)) return gap.reason;
  }
  return std::nullopt;
}

// Whether the rule asks only if the fact is there.
bool asks_presence_only(const Rule& rule, const Fact& fact) {
  bool asked = false;
  for (const Clause* clause : clauses_of(rule)) {
    if (clause->lua && clause->lua->source.find(fact.name) != std::string::npos) return false;
    for (const Entry& entry : clause->entries) {
      if (entry.fact.name != fact.name) continue;
      if (!entry.matcher.present) return false;
      asked = true;
    }
  }
  return asked;
}

// A job that passes as either salloc or srun passes, so a rule must not tell them apart.
bool tells_salloc_from_srun(const Rule& rule) {
  for (const Clause* clause : clauses_of(rule)) {
    if (clause->lua && clause->lua->source.find("command") != std::string::npos) return true;
    for (const auto& [fact, matcher, where] : clause->entries) {
      if (fact.name != "command") continue;
      const auto names = [&values = matcher.values](const char* command) {
        return std::ranges::find(values, Value{std::string(command)}) != values.end();
      };
      if (names("salloc") != names("srun") || !matcher.globs.empty() || !matcher.regexes.empty()) {
        return true;
      }
    }
  }
  return false;
}

bool may_be_site_default(const Policy& policy, const Fact& fact) {
  return fact.kind == Fact::Kind::given &&
         std::ranges::any_of(policy.options, [&fact](const SiteOption& option) {
           return option.default_value && fact.key == "site-" + option.name;
         });
}

std::optional<std::string_view> why_partly_told(const Policy& policy, const Fact& fact) {
  if (fact.kind == Fact::Kind::row) return reason_in(facts_partly_told, fact.row->name);
  if (may_be_site_default(policy, fact)) return "whose default arrives as if the user had typed it";
  if (has_fidelity(fact, Fidelity::derived)) return "which Slurm also fills in by itself";
  return reason_in(options_partly_told, fact.key);
}

}  // namespace

std::vector<std::string_view> rewritten_options(const Policy& policy) {
  std::vector<std::string_view> options;
  for (const Rule& rule : policy.rules) {
    if (rule.level == Level::audit) continue;
    for (const Edit& edit : rule.edits) {
      options.push_back(edit.option);
      if (edit.verb != Edit::Verb::set) continue;
      for (const std::string_view group : rival_options) {
        const auto rivals = split(group, ' ');
        if (among(rivals, edit.option)) options.insert(options.end(), rivals.begin(), rivals.end());
      }
    }
  }
  return options;
}

std::optional<std::string_view> why_never_told(const Fact& fact,
                                               const std::vector<std::string_view>& rewritten) {
  if (fact.kind == Fact::Kind::row) return reason_in(facts_never_told, fact.row->name);
  if (fact.kind == Fact::Kind::given && among(rewritten, fact.key)) {
    return "and the controller sees that option only after the policy has rewritten it; "
           "the name without dashes holds here";
  }
  if (fact.key.starts_with("site-")) return std::nullopt;
  if (fact.key == "gpus-per-node" || has_fidelity(fact, Fidelity::effect)) {
    return "which arrives merged with other options; gpus, gpus_per_node and gres.NAME hold here";
  }
  if (find_option_field(fact.key) == nullptr) return never_sent;
  return std::nullopt;
}

std::optional<std::string> why_client_only(const Policy& policy, const Rule& rule) {
  if (rule.kind == Rule::Kind::rewrite) return "it is a rewrite, and the controller only checks";
  if (!rule.lints.empty()) return "lints read the script and the command line";
  const auto rewritten = rewritten_options(policy);
  for (const Fact& fact : facts_read(policy, rule)) {
    if (const auto reason = why_never_told(fact, rewritten)) {
      return fmt::format("it reads {}, {}", fact.name, *reason);
    }
    if (has_fidelity(fact, Fidelity::presence) && !asks_presence_only(rule, fact)) {
      return fmt::format("it reads the text of {}, which arrives changed", fact.name);
    }
  }
  return std::nullopt;
}

std::optional<std::string> why_partly_judged(const Policy& policy, const Rule& rule) {
  if (why_client_only(policy, rule)) return std::nullopt;
  for (const Fact& fact : facts_read(policy, rule)) {
    if (const auto reason = why_partly_told(policy, fact)) {
      return fmt::format("it reads {}, {}", fact.name, *reason);
    }
  }
  if (tells_salloc_from_srun(rule)) {
    return "it tells salloc from srun, whose requests look alike from Slurm 23.02 on";
  }
  return std::nullopt;
}

bool waives_controller_checks(const Policy& policy, const Rule& rule) {
  if (rule.kind != Rule::Kind::exemption || !why_client_only(policy, rule)) return false;
  return std::ranges::any_of(policy.rules, [&](const Rule& check) {
    return lifts(rule, check) && check.kind == Rule::Kind::check && !why_client_only(policy, check);
  });
}

}  // namespace spolicy
