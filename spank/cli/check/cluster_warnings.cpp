#include "spank/cli/check/cluster_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "parser/values/constraint.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/obstacles.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/policy/facts/templates.hpp"
#include "spank/policy/tables/keys.hpp"

namespace spolicy {
namespace {

struct NamesOfKind {
  NameKind kind = NameKind::none;
  Names names;
};

NamesOfKind gpu_types_in(const std::vector<Resource>& resources) {
  NamesOfKind found{NameKind::gpu_type};
  for (const Resource& each : resources) {
    if (each.name == "gpu" && each.type) found.names.push_back(*each.type);
  }
  return found;
}

NamesOfKind names_in_option(std::string_view option, std::string_view text) {
  if (option == "constraint" || option == "prefer") return {NameKind::feature, feature_names(text)};
  if (option == "gres" || counts_gpus(option))
    return gpu_types_in(gres_in_option(option, text, built_for));
  const auto names = split(text, ',');
  if (option == "partition") return {NameKind::partition, {names.begin(), names.end()}};
  if (option == "qos") return {NameKind::qos, {names.begin(), names.end()}};
  if (option == "account") return {NameKind::account, {std::string(text)}};
  return {};
}

Names names_in_cluster(Cluster& cluster, NameKind kind) {
  const bool has_accounting = cluster.settings().has_accounting;
  if (kind == NameKind::partition) return cluster.partitions().names;
  if (kind == NameKind::feature) return features_of(all_node_kinds(cluster));
  if (kind == NameKind::gpu_type) return gres_types_of(all_node_kinds(cluster), "gpu");
  if (kind == NameKind::qos && has_accounting) return cluster.qos_names();
  if (kind == NameKind::account && has_accounting) return cluster.account_names();
  // Without accounting, Slurm takes any account and any QOS.
  throw NotKnown();
}

std::string_view noun_for(NameKind kind) {
  if (kind == NameKind::partition) return "partition";
  if (kind == NameKind::qos) return "QOS";
  if (kind == NameKind::account) return "account";
  return kind == NameKind::feature ? "feature" : "GPU type";
}

// A file may well have rows for accounts that are gone, so this is for the rows in the policy.
void add_names_of_rows(const Table& table, std::vector<NameInPolicy>& found) {
  std::set<std::pair<NameKind, std::string>> names;
  for (const auto& [keys, row] : table.contents.rows) {
    Cursor rest{keys};
    for (const Fact& key : table.keys) {
      const std::string_view name = rest.take_field({&key_end, 1});
      const NameKind kind = key.details().names;
      if (kind != NameKind::none && !name.empty() && !is_key_pattern(key, name))
        names.emplace(kind, name);
    }
  }
  for (const auto& [kind, name] : names) found.push_back({kind, name, table.where});
}

void warn_of_names(const Policy& policy, const std::function<Cluster&()>& cluster,
                   std::vector<Diagnostic>& found) {
  std::map<NameKind, std::optional<Names>> known;
  for (const auto& [kind, name, where, rule] : names_in_policy(policy)) {
    if (kind == NameKind::group) continue;
    const auto [entry, is_new] = known.try_emplace(kind);
    try {
      if (is_new) entry->second = names_in_cluster(cluster(), kind);
    } catch (const NotKnown&) {
      continue;
    }
    const auto& names = entry->second;
    const bool ignores_case = kind == NameKind::qos || kind == NameKind::account;
    const std::string wanted = ignores_case ? lower_case(name) : name;
    if (!names || std::ranges::find(*names, wanted) != names->end()) continue;
    const auto meant = nearest(wanted, *names);
    const std::string others = names->empty() ? "" : "It has " + names_listed(*names) + ".";
    found.push_back({where,
                     fmt::format("the cluster has no {} {}", noun_for(kind), quoted_name(name)),
                     meant ? fmt::format("Did you mean \"{}\"?", *meant) : others, rule});
  }
}

// Those that the rule's `when` names, if it applies in no other.
Names partitions_of_rule(const Rule& rule) {
  Names names;
  if (rule.when.size() != 1) return names;
  for (const Entry& entry : rule.when.front().entries) {
    if (entry.fact.details().names != NameKind::partition) continue;
    for (const Value& value : entry.matcher.values) names.push_back(to_text(value));
  }
  return names;
}

// Why no job in any of the partitions could get what `component` has.
std::optional<std::string> why_never_met(Cluster& cluster, Component component,
                                         const Names& partitions) {
  const Submission submission{Command::sbatch, built_for};
  const auto counts = [](const Obstacle& each) {
    return !each.is_doubtful &&
           (is_about_nodes(each.check) || each.check == Check::partition_time) &&
           each.subject != "least";
  };
  std::optional<std::string> reason;
  for (const std::string& name : partitions) {
    component.set({"partition", name});
    const auto obstacles = prospects_of({cluster, submission}, component).front().obstacles;
    const auto first = std::ranges::find_if(obstacles, counts);
    if (first == obstacles.end()) return std::nullopt;
    if (!reason) reason = first->message;
  }
  return reason;
}

void warn_of_defaults(const Rule& rule, const std::function<Cluster&()>& cluster,
                      std::vector<Diagnostic>& found) {
  const std::string sizes = fmt::format("{}{}{}{}nodes tmp time constraint", gres_options,
                                        task_options, cpu_options, memory_options);
  Component component;
  Names partitions = partitions_of_rule(rule);
  const Edit* first = nullptr;
  for (const Edit& edit : rule.edits) {
    const auto value = edit.verb != Edit::Verb::cap ? constant_value(edit) : std::nullopt;
    if (!value) continue;
    if (edit.option == "partition") partitions = names_in_option(edit.option, *value).names;
    if (edit.option == "qos") component.set({edit.option, value});
    if (!has_word(sizes, edit.option)) continue;
    component.set({edit.option, value});
    if (first == nullptr) first = &edit;
  }
  if (first == nullptr) return;
  if (partitions.empty()) partitions = cluster().partitions().names;
  if (const auto reason = why_never_met(cluster(), component, partitions)) {
    found.push_back(
        {first->where, "no job could start with what this rule sets: " + *reason, "", rule.name});
  }
}

}  // namespace

std::vector<NameInPolicy> names_in_policy(const Policy& policy) {
  std::vector<NameInPolicy> found;
  for (const auto& table : policy.tables) {
    if (!table->file) add_names_of_rows(*table, found);
  }
  for (const Rule& rule : policy.rules) {
    const auto add = [&](const NamesOfKind& named, const Location& where) {
      if (named.kind == NameKind::none) return;
      for (const std::string& name : named.names)
        found.push_back({named.kind, name, where, rule.name});
    };
    for (const Clause* clause : clauses_of(rule)) {
      for (const auto& [fact, matcher, where] : clause->entries) {
        for (const Value& value : matcher.values) {
          add(fact.kind == Fact::Kind::row ? NamesOfKind{fact.details().names, {to_text(value)}}
                                           : names_in_option(fact.key, to_text(value)),
              where);
        }
      }
    }
    for (const Edit& edit : rule.edits) {
      if (const auto value = constant_value(edit))
        add(names_in_option(edit.option, *value), edit.where);
      const auto* choice = std::get_if<FirstFit>(&edit.value);
      for (const Template& name : choice != nullptr ? choice->names : std::vector<Template>{}) {
        add(names_in_option(edit.option, plain_text(name).value_or("")), edit.where);
      }
    }
  }
  return found;
}

std::vector<Diagnostic> cluster_warnings(const Policy& policy,
                                         const std::function<Cluster&()>& cluster) {
  std::vector<Diagnostic> found;
  warn_of_names(policy, cluster, found);
  const std::vector<Diagnostic> of_names = found;
  for (const Rule& rule : policy.rules) {
    if (std::ranges::find(of_names, rule.name, &Diagnostic::rule) != of_names.end()) continue;
    try {
      warn_of_defaults(rule, cluster, found);
    } catch (const NotKnown&) {
      continue;
    }
  }
  return found;
}

}  // namespace spolicy
