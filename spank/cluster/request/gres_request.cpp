#include "spank/cluster/request/gres_request.hpp"

#include <map>

#include "parser/values/numbers.hpp"
#include "parser/values/resources.hpp"

namespace spolicy {
namespace {

std::vector<Resource> parse_gres_in_tres(std::string_view text) { return parse_tres(text, "gres"); }

}  // namespace

std::vector<GresRequest> gres_requests(const Component& component, std::string_view resource) {
  std::vector<GresRequest> found;
  std::map<std::optional<std::string>, std::size_t> places;
  // A later count of the same type, asked in the same way, replaces the earlier one.
  const auto take = [&](std::string_view option, auto parse, Count GresRequest::*way) {
    const auto text = component.text(option);
    if (!text) return;
    for (const Resource& element : parse(*text)) {
      if (element.name != resource || element.count == 0) continue;
      const auto [place, is_new] = places.try_emplace(element.type, found.size());
      if (is_new) found.push_back({.type = element.type});
      found[place->second].*way = element.count;
    }
  };
  take("gpus", parse_gpus, &GresRequest::per_job);
  take("gpus-per-node", parse_gpus, &GresRequest::per_node);
  take("gres", parse_gres, &GresRequest::per_node);
  take("gpus-per-socket", parse_gpus, &GresRequest::per_socket);
  take("tres-per-task", parse_gres_in_tres, &GresRequest::per_task);
  take("gpus-per-task", parse_gpus, &GresRequest::per_task);
  return found;
}

std::optional<Count> positive_option(const Component& component, std::string_view option) {
  const auto text = component.text(option);
  const auto number = text ? parse_integer(*text) : std::nullopt;
  return number > 0 ? number : std::nullopt;
}

}  // namespace spolicy
