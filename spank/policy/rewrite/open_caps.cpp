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

bool has_same_values(const Clause& one, const Clause& other) {
  return std::ranges::equal(one.entries, other.entries, [](const Entry& a, const Entry& b) {
    return a.matcher.values == b.matcher.values;
  });
}

// Only conditions that are written alike are taken to choose the same jobs.
bool covers_jobs_of(const Rule& check, const Rule& rule) {
  const auto is_covered = [](const std::vector<Clause>& own, const std::vector<Clause>& other) {
    // Wording is slow, and each cap is held against every check.
    return own.empty() ||
           (std::ranges::equal(own, other, has_same_values) && describe(own) == describe(other));
  };
  return is_covered(check.when, rule.when) && is_covered(check.unless, rule.unless);
}

bool has_limit(const Rule& check, std::string_view fact, const std::optional<Value>& cap) {
  const auto is_limit = [&](const Entry& entry) {
    if (entry.fact.name != fact || !entry.matcher.max) return false;
    const auto* most = std::get_if<Value>(&*entry.matcher.max);
    return most == nullptr || !cap || *most <= *cap;
  };
  return (check.limit && std::ranges::any_of(check.limit->entries, is_limit)) ||
         (check.require.size() == 1 && std::ranges::any_of(check.require[0].entries, is_limit));
}

}  // namespace

std::optional<OpenCap> open_cap(const Policy& policy, const Rule& rule, const Edit& edit) {
  const auto* row = std::ranges::find(capped_options, edit.option, &CappedOption::option);
  if (edit.verb != Edit::Verb::cap || row == capped_options.end()) return std::nullopt;
  std::string text = constant_value(edit).value_or("");
  if (edit.option == "gres" && !text.empty()) {
    if (!text.starts_with("gpu:")) return std::nullopt;
    text = text.substr(text.rfind(':') + 1);
  }
  const Type type = find_fact_row(row->fact)->type;
  const auto cap = row->has_same_unit ? parse_value(type, text) : std::nullopt;
  const auto closes = [&](const IndexedRule& each) {
    const Rule& check = policy.rules[each.index];
    return check.level == Level::reject && has_limit(check, row->fact, cap) &&
           covers_jobs_of(check, rule);
  };
  if (std::ranges::any_of(policy.checks, closes)) return std::nullopt;
  const std::string most = !cap                  ? "..."
                           : type == Type::count ? to_text(*cap)
                                                 : fmt::format("\"{}\"", to_text(*cap));
  return OpenCap{fmt::format("{} gets past the cap on --{}", row->others, edit.option),
                 fmt::format("limit.{} = {{ max = {} }}", row->fact, most)};
}

}  // namespace spolicy
