#include "spank/cluster/request/gres_request.hpp"

#include <algorithm>
#include <map>

#include "parser/values/numbers.hpp"
#include "parser/values/resources.hpp"

namespace spolicy {
namespace {

Count GresRequest::*count_set_by(std::string_view option) {
  if (option == "gres" || option.ends_with("-node")) return &GresRequest::per_node;
  if (option.ends_with("-socket")) return &GresRequest::per_socket;
  return option.ends_with("-task") ? &GresRequest::per_task : &GresRequest::per_job;
}

}  // namespace

std::vector<GresRequest> gres_requests(const Component& component, std::string_view resource,
                                       Release release) {
  std::vector<GresRequest> found;
  std::map<std::uint32_t, std::size_t> places;
  for (const std::string_view option : options_for_gres) {
    const auto text = component.text(option);
    if (!text) continue;
    // A later count of the same type, asked in the same way, replaces the earlier one.
    for (const Resource& element : gres_in_option(option, *text, release)) {
      if (element.name != resource || element.count == 0) continue;
      const auto [place, is_new] =
          places.try_emplace(gres_type_id(element.type.value_or("")), found.size());
      if (is_new) found.push_back({.type = element.type});
      found[place->second].*count_set_by(option) = element.count;
    }
  }
  return found;
}

std::vector<AmountPerGres> amounts_per_gres(const Component& component, std::string_view option,
                                            Release release) {
  // Slurm refuses a name that the cluster lacks, and each costs a pass over the options.
  constexpr std::size_t most_names = 16;
  const auto text = component.text(option);
  if (!text) return {};
  std::map<std::string, Count> largest;
  for (const Resource& each : without_repeats(parse_tres(*text, "gres", release))) {
    if (largest.size() < most_names) largest[each.name] = std::max(largest[each.name], each.count);
  }
  std::vector<AmountPerGres> amounts;
  for (const auto& [name, each] : largest) {
    for (const GresRequest& gres : gres_requests(component, name, release))
      amounts.push_back({gres, each});
  }
  return amounts;
}

std::optional<Count> positive_option(const Component& component, std::string_view option) {
  const auto text = component.text(option);
  const auto number = text ? parse_integer(*text) : std::nullopt;
  return number > 0 ? number : std::nullopt;
}

}  // namespace spolicy
