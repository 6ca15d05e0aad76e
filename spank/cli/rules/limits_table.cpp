#include "spank/cli/rules/limits_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "parser/values/cursor.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/job_desc/field_values.hpp"
#include "spank/policy/evaluate/match.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/stated_site.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/messages/phrases.hpp"
#include "spank/policy/tables/keys.hpp"

namespace spolicy {
namespace {

// No partition has a space in its name.
constexpr std::string_view other_partitions = "any other";

bool is_partition(const Fact& fact) {
  return fact.kind == Fact::Kind::row && fact.details().names == NameKind::partition;
}

bool is_by_partition(const Table& table) { return std::ranges::all_of(table.keys, is_partition); }

bool depends_on_partition_alone(const Fact& fact, bool has_snapshot) {
  if (const SiteFact* own = fact.site())
    return own->table != nullptr && is_by_partition(*own->table);
  const auto question = fact.row != nullptr ? fact.row->source.question : std::nullopt;
  return is_partition(fact) || (has_snapshot && question && is_of_partition(*question));
}

std::vector<const Entry*> bounds_of(const Rule& rule) {
  std::vector<const Entry*> entries;
  for (const Clause* clause : {rule.limit ? &*rule.limit : nullptr,
                               rule.require.size() == 1 ? &rule.require.front() : nullptr}) {
    if (clause == nullptr) continue;
    for (const Entry& entry : clause->entries) entries.push_back(&entry);
  }
  return entries;
}

bool is_plain_limit(const Entry& entry, bool has_snapshot) {
  const Matcher& matcher = entry.matcher;
  const auto is_plain = [has_snapshot](const std::optional<Bound>& bound) {
    const auto* fact = bound ? std::get_if<Fact>(&*bound) : nullptr;
    return fact == nullptr || depends_on_partition_alone(*fact, has_snapshot);
  };
  return has_order(entry.fact.type) && entry.fact.site() == nullptr &&
         depends_on_options(entry.fact) && (matcher.min || matcher.max) && !matcher.has_choices() &&
         is_plain(matcher.min) && is_plain(matcher.max);
}

// Whether the rule refuses every job of some partitions that is over its limits. It may spare
// certain users, which the page does not show.
bool is_for_whole_partitions(const Rule& rule) {
  const auto is_of_partitions = [](const Clause& clause) {
    return !clause.lua && std::ranges::all_of(clause.entries, [](const Entry& entry) {
      return is_partition(entry.fact) && !entry.matcher.values.empty() &&
             entry.matcher.facts.empty();
    });
  };
  return rule.kind == Rule::Kind::check && rule.level == Level::reject &&
         std::ranges::all_of(rule.when, is_of_partitions) &&
         std::ranges::all_of(rule.unless, is_of_partitions);
}

struct Range {
  // Each with whether the value itself is left out.
  std::optional<std::pair<Value, bool>> least;
  std::optional<std::pair<Value, bool>> most;

  void raise(const Value& value, bool excluded) {
    if (!least || std::pair(value, excluded) > *least) least = {value, excluded};
  }
  void lower(const Value& value, bool excluded) {
    if (!most || value < most->first || (value == most->first && excluded))
      most = {value, excluded};
  }
};

std::string to_text(const Range& range) {
  const auto& [least, most] = range;
  if (least && most && !least->second && !most->second) {
    return least == most
               ? shown_value(most->first)
               : fmt::format("{} to {}", shown_value(least->first), shown_value(most->first));
  }
  List parts;
  if (least)
    parts.push_back((least->second ? "more than " : "at least ") + shown_value(least->first));
  if (most) parts.push_back((most->second ? "less than " : "up to ") + shown_value(most->first));
  return parts.empty() ? "-" : join(parts, ", ");
}

class LimitsGatherer {
 public:
  LimitsGatherer(const Policy& policy, PolicyCache& cache, NamedSnapshot* snapshot)
      : policy_(policy), cache_(cache), snapshot_(snapshot) {}

  LimitsTable gather() && {
    for (const Rule& rule : policy_.rules) {
      if (is_for_whole_partitions(rule)) add_rule(rule);
    }
    if (snapshot_ != nullptr) list_partitions_of_snapshot();
    const bool is_by_name = !partitions_.empty();
    if (snapshot_ == nullptr) partitions_.emplace_back(other_partitions);
    std::vector<std::map<std::string, Range>> ranges;
    for (const std::string& name : partitions_) ranges.push_back(ranges_in(name));
    if (headings_.empty()) return {};
    table_.rows.push_back({"Partition"});
    table_.rows.back().insert(table_.rows.back().end(), headings_.begin(), headings_.end());
    for (std::size_t at = 0; at < partitions_.size(); ++at) {
      if (ranges[at].empty() && partitions_[at] == other_partitions) continue;
      Row& row = table_.rows.emplace_back(Row{is_by_name ? partitions_[at] : "all"});
      for (const std::string& heading : headings_) row.push_back(to_text(ranges[at][heading]));
    }
    return std::move(table_);
  }

 private:
  static void add_once(List& names, const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }

  void add_rule(const Rule& rule) {
    const auto entries = bounds_of(rule);
    // `require` also refuses a job that lacks the option, and a table cannot say that.
    bool says_all = !entries.empty() && !rule.forbid && rule.lints.empty() && !rule.help &&
                    rule.require.size() <= 1;
    for (const Clause& clause : rule.require) {
      says_all =
          says_all && !clause.lua && std::ranges::all_of(clause.entries, [](const Entry& entry) {
            return entry.fact.kind == Fact::Kind::row;
          });
    }
    const std::size_t earlier = limits_.size();
    for (const Entry* entry : entries) {
      const bool is_shown = is_plain_limit(*entry, snapshot_ != nullptr);
      says_all = says_all && is_shown;
      if (is_shown) add_limit(rule, *entry);
    }
    if (says_all) table_.rules.insert(&rule);
    if (limits_.size() > earlier) list_partitions_of(rule);
  }

  void add_limit(const Rule& rule, const Entry& entry) {
    if (rule.when.empty()) limits_for_all_.insert(limits_.size());
    for (const Clause& clause : rule.when) {
      for (const Entry& condition : clause.entries) {
        for (const Value& name : condition.matcher.values)
          limits_by_partition_[spolicy::to_text(name)].insert(limits_.size());
      }
    }
    limits_.emplace_back(&rule, &entry);
  }

  void list_partition(const std::string& name) {
    if (listed_.insert(name).second) partitions_.push_back(name);
  }

  void list_partitions_of(const Rule& rule) {
    for (const Clause* clause : clauses_of(rule)) {
      for (const Entry& entry : clause->entries) {
        if (!is_partition(entry.fact)) continue;
        for (const Value& name : entry.matcher.values) list_partition(spolicy::to_text(name));
      }
    }
    for (const Fact* fact : facts_read(rule)) {
      const Table* table = fact->site() != nullptr ? fact->site()->table : nullptr;
      if (table == nullptr || !is_by_partition(*table)) continue;
      std::map<std::size_t, std::string> in_order;
      for (const auto& [key, row] : cache_.all_rows(*table).rows)
        in_order[row.position] = key.substr(0, key.find(key_end));
      for (const auto& [position, name] : in_order) {
        if (name != any_other_key) list_partition(name);
      }
    }
  }

  void list_partitions_of_snapshot() {
    Cluster& cluster = snapshot_->records();
    partitions_ = cluster.partitions().names;
    std::erase_if(partitions_,
                  [&](const std::string& name) { return cluster.partition(name)->is_hidden; });
  }

  std::map<std::string, Range> ranges_in(const std::string& partition) {
    const Submission submission{.release = built_for,
                                .components = {{{decoded_option("partition", partition)}}}};
    Site site = stated_site({}, snapshot_);
    LuaSandbox lua(policy_);
    const DecideOptions options{.cache = &cache_};
    Evaluation evaluation(policy_, submission, site, options, lua);
    const JobVariant whole_job;
    Job job(evaluation, 0, submission.components.front(), whole_job);
    const auto any_holds = [&](const std::vector<Clause>& clauses) {
      return std::ranges::any_of(clauses, [&](const Clause& clause) {
        return std::ranges::all_of(clause.entries, [&](const Entry& entry) {
          return is_true(holds(job, entry, MatchMode::condition));
        });
      });
    };
    const auto value_of = [&](const std::optional<Bound>& bound) -> std::optional<Value> {
      const auto* fact = bound ? std::get_if<Fact>(&*bound) : nullptr;
      if (fact == nullptr) return bound ? std::optional(std::get<Value>(*bound)) : std::nullopt;
      table_.columns.insert(fact->site());
      return evaluation.resolve([&] { return job.compute(*fact); }).value;
    };
    std::map<std::string, Range> ranges;
    const auto range_of = [&](const Fact& fact) -> Range& {
      add_once(headings_, heading_of_fact(fact));
      return ranges[heading_of_fact(fact)];
    };
    if (const Partition* own =
            snapshot_ != nullptr ? snapshot_->records().partition(partition) : nullptr) {
      if (!own->max_time.unlimited)
        range_of(find_fact(policy_, "time").value()).lower(own->max_time, false);
      if (own->max_nodes)
        range_of(find_fact(policy_, "nodes").value()).lower(*own->max_nodes, false);
    }
    std::set<std::size_t> may_apply = limits_for_all_;
    may_apply.merge(limits_by_partition_[partition]);
    for (const std::size_t index : may_apply) {
      const auto& [rule, entry] = limits_[index];
      if ((!rule->when.empty() && !any_holds(rule->when)) || any_holds(rule->unless)) continue;
      const Matcher& matcher = entry->matcher;
      if (const auto least = value_of(matcher.min))
        range_of(entry->fact).raise(*least, matcher.min_excluded);
      if (const auto most = value_of(matcher.max))
        range_of(entry->fact).lower(*most, matcher.max_excluded);
    }
    return ranges;
  }

  const Policy& policy_;
  PolicyCache& cache_;
  NamedSnapshot* snapshot_;
  LimitsTable table_;
  std::vector<std::pair<const Rule*, const Entry*>> limits_;
  // Indexes into limits_, so that a partition's row does not try every rule.
  std::set<std::size_t> limits_for_all_;
  std::map<std::string, std::set<std::size_t>> limits_by_partition_;
  List partitions_;
  std::set<std::string> listed_;
  List headings_;
};

}  // namespace

std::string heading_of_fact(const Fact& fact) {
  const std::string subject = subject_of(fact);
  Cursor rest{subject};
  rest.skip("the ");
  rest.skip("number of ");
  // A limit on --time and one on `time` share a column.
  if (fact.kind == Fact::Kind::row || fact.key == "time") rest.skip("--");
  std::string heading(rest.rest);
  if (!heading.empty() && heading.front() >= 'a' && heading.front() <= 'z')
    heading.front() = static_cast<char>(heading.front() - 'a' + 'A');
  return heading == "Qos" ? "QOS" : heading;
}

LimitsTable limits_table(const Policy& policy, PolicyCache& cache, NamedSnapshot* snapshot) {
  if (snapshot != nullptr && !snapshot->has_partitions()) snapshot = nullptr;
  return LimitsGatherer(policy, cache, snapshot).gather();
}

}  // namespace spolicy
