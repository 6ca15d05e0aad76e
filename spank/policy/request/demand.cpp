#include "spank/policy/request/demand.hpp"

#include <map>

#include "parser/resources.hpp"
#include "parser/values.hpp"

namespace spolicy {

std::vector<Demand> demands(const Component& component, std::string_view resource) {
  std::vector<Demand> found;
  std::map<std::optional<std::string>, std::size_t> places;
  // A later count of the same type, asked in the same way, replaces the earlier one.
  const auto take = [&](const std::vector<Resource>& elements, Count Demand::*way) {
    for (const auto& element : elements) {
      if (element.name != resource || element.count == 0) continue;
      const auto [place, is_new] = places.try_emplace(element.type, found.size());
      if (is_new) found.push_back({.type = element.type});
      found[place->second].*way = element.count;
    }
  };
  const auto text = [&](std::string_view option) { return component.text(option).value_or(""); };
  take(parse_gpus(text("gpus")), &Demand::per_job);
  take(parse_gpus(text("gpus-per-node")), &Demand::per_node);
  take(parse_gres(text("gres")), &Demand::per_node);
  take(parse_gpus(text("gpus-per-socket")), &Demand::per_socket);
  take(parse_tres(text("tres-per-task"), "gres"), &Demand::per_task);
  take(parse_gpus(text("gpus-per-task")), &Demand::per_task);
  return found;
}

std::optional<Count> positive_option(const Component& component, std::string_view option) {
  const auto text = component.text(option);
  const auto number = text ? parse_integer(*text) : std::nullopt;
  return number > 0 ? number : std::nullopt;
}

}  // namespace spolicy
