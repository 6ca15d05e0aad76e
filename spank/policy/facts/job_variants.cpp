#include "spank/policy/facts/job_variants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/model/diagnostic.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_variants = 4096;

// Slurm queues a job with several reservations and no partition in the default one, but starts it
// in that of a reservation.
void add_each_reservation(std::vector<JobVariant>& variants, const Component& component) {
  const auto text = component.text("reservation");
  if (!text || text->find(',') == std::string_view::npos || variants.front().partition) return;
  const auto names = each_name_in(component, "reservation");
  if (names.size() * variants.size() > most_variants) {
    throw RuleFault({.message = fmt::format("it lists more than {} pairs of reservation and QOS",
                                            most_variants),
                     .blame = Blame::job});
  }
  for (std::size_t at = 0, count = variants.size(); at < count; ++at) {
    for (const auto& name : names)
      variants.push_back({.qos = variants[at].qos, .reservation = name});
  }
}

}  // namespace

std::vector<std::optional<std::string>> each_name_in(const Component& component,
                                                     std::string_view option) {
  std::vector<std::optional<std::string>> names;
  std::set<std::string_view> seen;
  for (const auto name : split(component.text(option).value_or(""), ',')) {
    if (seen.insert(name).second) names.emplace_back(name);
  }
  if (names.empty()) names.emplace_back();
  return names;
}

std::vector<JobVariant> variants_of(const Component& component) {
  const auto partitions = each_name_in(component, "partition");
  const auto qos_names = each_name_in(component, "qos");
  if (partitions.size() * qos_names.size() > most_variants) {
    throw RuleFault(
        {.message = fmt::format("it lists more than {} pairs of partition and QOS", most_variants),
         .blame = Blame::job});
  }
  std::vector<JobVariant> variants;
  const std::string_view list = component.text("partition").value_or("");
  std::size_t at = 0;
  for (const auto& partition : partitions) {
    at = list.find(partition.value_or(""), at);
    for (const auto& qos : qos_names)
      variants.push_back({.partition = partition, .qos = qos, .partition_at = at});
    at += partition.value_or("").size();
  }
  return variants;
}

bool has_node_range(const Component& component) {
  const auto text = component.text("nodes");
  const auto range = text ? parse_node_range(*text) : std::nullopt;
  return range && range->least != range->most;
}

std::vector<JobVariant> variants_at_each_end(const Component& component) {
  auto variants = variants_of(component);
  add_each_reservation(variants, component);
  if (!has_node_range(component)) return variants;
  for (std::size_t at = 0, count = variants.size(); at < count; ++at) {
    variants.push_back(variants[at]);
    variants.back().end = RangeEnd::most;
  }
  return variants;
}

const std::string* name_in_variant(const JobVariant& variant, const GivenOption& option) {
  const bool is_partition = option.name == "partition";
  if (!option.text || (!is_partition && option.name != "qos")) return nullptr;
  const auto& name = is_partition ? variant.partition : variant.qos;
  if (!name) return nullptr;
  // A rewrite may have replaced the list that the name came from. Only a user writes a list this
  // long, and searching it once for each variant would take quadratic time.
  constexpr std::size_t long_list = 4096;
  const std::string_view list = *option.text;
  if (list == name || list.size() > long_list) return &*name;
  const std::size_t at = std::min(variant.partition_at, list.size());
  if ((at == 0 || list[at - 1] == ',') && Cursor{list.substr(at)}.take_field(",") == name)
    return &*name;
  return std::ranges::count(split(list, ','), *name) > 0 ? &*name : nullptr;
}

}  // namespace spolicy
