#include "spank/host/slurm/node_sizes.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "parser/values/arithmetic.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/model/cluster.hpp"
#include "spank/host/slurm/node_kinds.hpp"

namespace spolicy {
namespace {

// A list such as "0-3,8" reserves each core that it names a thread of.
Count cores_in_cpu_list(const std::string& cpus, Count threads) {
  constexpr Count most_cpus = 65'536;
  std::set<Count> cores;
  Count seen = 0;
  for_each_host("cpu[" + cpus + "]", [&](const std::string& name) {
    cores.insert(parse_integer(name.substr(3)).value_or(0) / threads);
    return ++seen < most_cpus;
  });
  return std::ssize(cores);
}

}  // namespace

void NodeSizes::add_line(std::span<const ConfSetting> line) {
  using Key = std::pair<std::string_view, std::optional<Count> Numbers::*>;
  static constexpr std::array<Key, 10> keys{{{"cpus", &Numbers::cpus},
                                             {"procs", &Numbers::cpus},
                                             {"boards", &Numbers::boards},
                                             {"sockets", &Numbers::sockets},
                                             {"socketsperboard", &Numbers::sockets_per_board},
                                             {"corespersocket", &Numbers::cores_per_socket},
                                             {"threadspercore", &Numbers::threads_per_core},
                                             {"corespeccount", &Numbers::reserved_cores},
                                             {"realmemory", &Numbers::memory},
                                             {"memspeclimit", &Numbers::reserved_memory}}};
  Numbers node = defaults_;
  for (const auto& [key, value] : line) {
    if (equal_ignoring_case(key, "cpuspeclist")) node.reserved_cpus = value;
    if (equal_ignoring_case(key, "gres"))
      node.gpus = gres_on({.gres = parse_node_gres(value)}, "gpu");
    for (const auto& [name, number] : keys) {
      if (key.size() == name.size() && equal_ignoring_case(key, name))
        node.*number = parse_integer(value);
    }
  }
  const std::string_view names = line.front().value;
  if (equal_ignoring_case(names, "default")) {
    defaults_ = node;
  } else if (const auto size = node_of(node)) {
    lines_.emplace_back(names, *size);
  }
}

// Slurm fills in one CPU and 1 MiB for what a line leaves out, which is no real node's size.
std::optional<NodeSizes::Node> NodeSizes::node_of(const Numbers& node) {
  if (!node.cpus && !node.sockets && !node.sockets_per_board && !node.cores_per_socket) {
    return std::nullopt;
  }
  const Count sockets = node.sockets.value_or(
      saturating_product(node.boards.value_or(1), node.sockets_per_board.value_or(1)));
  const Count cores = saturating_product(sockets, node.cores_per_socket.value_or(1));
  const Count threads = std::max<Count>(node.threads_per_core.value_or(1), 1);
  const Count cpus = node.cpus.value_or(saturating_product(cores, threads));
  const Count cpus_per_core = cpus > cores ? threads : 1;
  const Count reserved_cores = node.reserved_cpus.empty()
                                   ? node.reserved_cores.value_or(0)
                                   : cores_in_cpu_list(node.reserved_cpus, cpus_per_core);
  const Count reserved_cpus = saturating_product(std::max<Count>(reserved_cores, 0), cpus_per_core);
  NodeSize size{.cpus = cpus - std::min(cpus, reserved_cpus), .gpus = node.gpus};
  const Count reserved = std::max<Count>(node.reserved_memory.value_or(0), 0);
  if (node.memory && *node.memory > reserved) size.memory = Mebibytes::of(*node.memory - reserved);
  return Node{size, cpus};
}

void NodeSizes::index_lines() {
  constexpr std::size_t most_nodes = std::size_t{1} << 18;
  if (lines_.empty()) return;
  by_name_.reserve(lines_.size());
  for (const auto& line : std::exchange(lines_, {})) {
    for_each_host(line.first, [&](const std::string& name) {
      return by_name_.size() < most_nodes && by_name_.emplace(name, line.second).second;
    });
  }
}

std::optional<NodeSizeRange> NodeSizes::range_of(const PartitionNodes& nodes) {
  constexpr std::size_t most_cached = 4096;
  if (const auto known = ranges_.find(nodes); known != ranges_.end()) return known->second;
  if (ranges_.size() >= most_cached) ranges_.clear();
  index_lines();
  return ranges_[nodes] = find_range(nodes);
}

std::optional<NodeSizeRange> NodeSizes::find_range(const PartitionNodes& nodes) const {
  std::optional<NodeSizeRange> range;
  Count count = 0;
  Count cpus = 0;
  const bool all_found = for_each_host(nodes.names, [&](const std::string& name) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return false;
    widen(range, found->second.size);
    cpus = saturating_sum(cpus, found->second.all_cpus);
    return ++count <= nodes.count;
  });
  return all_found && count == nodes.count && cpus == nodes.cpus ? range : std::nullopt;
}

}  // namespace spolicy
