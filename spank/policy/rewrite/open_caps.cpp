#include "spank/policy/rewrite/open_caps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/messages/phrases.hpp"

namespace spolicy {
namespace {

struct CappedOption {
  std::string_view option;
  std::string_view others;
  std::string_view fact;      // It counts every one of those options.
  bool has_same_unit = true;  // Otherwise the cap says nothing of what the limit should be.
};

constexpr auto capped_options = std::to_array<CappedOption>({
    {"mem", "--mem-per-cpu or --mem-per-gpu", "mem"},
    {"mem-per-cpu", "--mem or --mem-per-gpu", "mem_per_cpu"},
    {"mem-per-gpu", "--mem or --mem-per-cpu", "mem_per_gpu"},
    {"gres", "--gpus or --gpus-per-task", "gpus_per_node"},
    {"gpus", "--gres or --gpus-per-task", "gpus"},
    {"gpus-per-node", "--gres or --gpus", "gpus_per_node"},
    {"gpus-per-socket", "--gres or --gpus", "gpus_per_node", false},
    {"gpus-per-task", "--gres or --gpus", "gpus", false},
    {"nodes", "--ntasks or --nodelist", "nodes"},
    {"ntasks", "--ntasks-per-node or --ntasks-per-gpu", "ntasks"},
    {"ntasks-per-node", "--ntasks with --nodes", "cpus_per_node", false},
    {"cpus-per-task", "--mincpus or --cpus-per-gpu", "cpus", false},
    {"cpus-per-gpu", "--cpus-per-task or --ntasks", "cpus_per_gpu"},
    {"mincpus", "--cpus-per-task or --ntasks-per-node", "cpus_per_node"},
});

// Only conditions that are written alike are taken to choose the same jobs. A description may leave
// some of the values out.
std::string condition_key(const std::vector<Clause>& clauses) {
  std::string key = clauses.empty() ? "" : "\n" + describe(clauses);
  for (const Clause& clause : clauses) {
    for (const Entry& entry : clause.entries) {
      for (const Value& value : entry.matcher.values) key += "\n" + to_text(value);
    }
  }
  return key;
}

}  // namespace

OpenCaps::OpenCaps(const Policy& policy) {
  const auto add_limits = [this](const Rule& check, const Clause& clause) {
    for (const auto& [fact, matcher, where] : clause.entries) {
      if (!matcher.max) continue;
      const auto* fixed = std::get_if<Value>(&*matcher.max);
      const auto most = fixed != nullptr ? std::optional(*fixed) : std::nullopt;
      const std::tuple key(fact.name, condition_key(check.when), condition_key(check.unless));
      auto& lowest = lowest_limits_.try_emplace(key, most).first->second;
      if (most < lowest) lowest = most;
    }
  };
  for (const IndexedRule& each : policy.checks) {
    const Rule& check = policy.rules[each.index];
    if (check.level != Level::reject) continue;
    if (check.limit) add_limits(check, *check.limit);
    if (check.require.size() == 1) add_limits(check, check.require.front());
  }
}

std::optional<OpenCap> OpenCaps::of(const Rule& rule, const Edit& edit) const {
  const auto* row = std::ranges::find(capped_options, edit.option, &CappedOption::option);
  if (edit.verb != Edit::Verb::cap || row == capped_options.end()) return std::nullopt;
  std::string text = constant_value(edit).value_or("");
  if (edit.option == "gres" && !text.empty()) {
    if (!text.starts_with("gpu:")) return std::nullopt;
    text = text.substr(text.rfind(':') + 1);
  }
  const Type type = find_fact_row(row->fact)->type;
  const auto cap = row->has_same_unit ? parse_value(type, text) : std::nullopt;
  for (const std::string& when : {std::string(), condition_key(rule.when)}) {
    for (const std::string& unless : {std::string(), condition_key(rule.unless)}) {
      const auto limit = lowest_limits_.find({std::string(row->fact), when, unless});
      if (limit != lowest_limits_.end() && (!cap || limit->second <= cap)) return std::nullopt;
    }
  }
  const std::string most = !cap                  ? "..."
                           : type == Type::count ? to_text(*cap)
                                                 : fmt::format("\"{}\"", to_text(*cap));
  return OpenCap{fmt::format("{} gets past the cap on --{}", row->others, edit.option),
                 fmt::format("limit.{} = {{ max = {} }}", row->fact, most)};
}

}  // namespace spolicy
