#include "spank/host/slurm/node_kinds.hpp"

#include <cstdint>
#include <map>
#include <tuple>

#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

auto likeness_of(const node_info_t& node) {
  return std::tuple(node.cpus_efctv, node.cpus, node.sockets, node.cores, node.threads,
                    node.real_memory, node.mem_spec_limit, node.tmp_disk, text_of(node.gres),
                    text_of(node.features));
}

NodeKind kind_of(const node_info_t& node) {
  const auto size = [](std::uint64_t count) { return Mebibytes::of(static_cast<Count>(count)); };
  return {.cpus = node.cpus_efctv,
          .all_cpus = node.cpus,
          .sockets = node.sockets,
          .cores_per_socket = node.cores,
          .threads_per_core = node.threads,
          .memory = size(node.real_memory - node.mem_spec_limit),
          .all_memory = size(node.real_memory),
          .tmp_disk = size(node.tmp_disk),
          .gres = parse_node_gres(text_of(node.gres)),
          .features = names_of(node.features)};
}

}  // namespace

std::vector<NodeGres> parse_node_gres(std::string_view text) {
  constexpr std::string_view flag = ":no_consume";
  std::vector<NodeGres> all;
  for (Cursor list{text}; !list.done();) {
    const std::string_view written = list.take_field_outside(",", '(', ')');
    std::string element(written.substr(0, written.find('(')));
    if (const auto at = element.find(flag); at != std::string::npos) element.erase(at, flag.size());
    if (element.empty()) continue;
    Resource gres = gres_element(element, built_for);
    all.push_back({std::move(gres.name), std::move(gres.type), gres.count});
  }
  return all;
}

GroupedNodes group_nodes(const partition_info_t& partition, std::span<const node_info_t> nodes) {
  GroupedNodes grouped;
  auto& kinds = grouped.nodes.kinds;
  std::map<decltype(likeness_of(nodes.front())), std::size_t> places;
  // Pairs of first and last index, ended by -1.
  for (const std::int32_t* range = partition.node_inx; range != nullptr && range[0] >= 0;
       range += 2) {
    const auto last = static_cast<std::size_t>(range[1]);
    for (auto index = static_cast<std::size_t>(range[0]); index <= last; ++index) {
      // The controller sends a record without a name for a FUTURE node and, in 22.05, for a cloud
      // node that is powered down.
      if (index >= nodes.size() || nodes[index].name == nullptr) {
        return {.nodes = {.is_complete = false}};
      }
      const node_info_t& node = nodes[index];
      // Where there is one dynamic node, others of any size may join.
      if ((node.node_state & NODE_STATE_DYNAMIC_NORM) != 0) grouped.nodes.is_complete = false;
      const auto [place, is_new] = places.try_emplace(likeness_of(node), kinds.size());
      if (is_new) {
        kinds.push_back(kind_of(node));
        grouped.hosts.hosts.emplace_back();
      }
      ++kinds[place->second].count;
      grouped.hosts.hosts[place->second].emplace_back(node.name);
    }
  }
  return grouped;
}

}  // namespace spolicy
