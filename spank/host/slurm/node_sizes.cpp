#include "spank/host/slurm/node_sizes.hpp"

#include <algorithm>
#include <array>

#include "parser/values/arithmetic.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"

namespace spolicy {

void NodeSizes::add_line(std::span<const ConfSetting> line) {
  using Key = std::pair<std::string_view, std::optional<Count> Numbers::*>;
  static constexpr std::array<Key, 9> keys{{{"cpus", &Numbers::cpus},
                                            {"procs", &Numbers::cpus},
                                            {"boards", &Numbers::boards},
                                            {"sockets", &Numbers::sockets},
                                            {"socketsperboard", &Numbers::sockets_per_board},
                                            {"corespersocket", &Numbers::cores_per_socket},
                                            {"threadspercore", &Numbers::threads_per_core},
                                            {"realmemory", &Numbers::memory},
                                            {"memspeclimit", &Numbers::reserved_memory}}};
  Numbers node = defaults_;
  for (const auto& [key, value] : line) {
    for (const auto& [name, number] : keys) {
      if (key.size() == name.size() && equal_ignoring_case(key, name))
        node.*number = parse_integer(value);
    }
  }
  const std::string_view names = line.front().value;
  if (equal_ignoring_case(names, "default")) {
    defaults_ = node;
  } else if (const auto size = size_of(node)) {
    lines_.emplace_back(names, *size);
  }
}

// Slurm fills in one CPU and 1 MiB for what a line leaves out, which is no real node's size.
std::optional<NodeSize> NodeSizes::size_of(const Numbers& node) {
  if (!node.cpus && !node.sockets && !node.sockets_per_board && !node.cores_per_socket) {
    return std::nullopt;
  }
  const Count sockets = node.sockets.value_or(
      saturating_product(node.boards.value_or(1), node.sockets_per_board.value_or(1)));
  const Count cores = saturating_product(sockets, node.cores_per_socket.value_or(1));
  NodeSize size{node.cpus.value_or(saturating_product(cores, node.threads_per_core.value_or(1)))};
  const Count reserved = std::max<Count>(node.reserved_memory.value_or(0), 0);
  if (node.memory && *node.memory > reserved) size.memory = Mebibytes::of(*node.memory - reserved);
  return size;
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

std::optional<NodeSize> NodeSizes::smallest(const PartitionNodes& nodes) {
  constexpr std::size_t most_cached = 4096;
  if (const auto known = smallest_.find(nodes); known != smallest_.end()) return known->second;
  if (smallest_.size() >= most_cached) smallest_.clear();
  index_lines();
  return smallest_[nodes] = find_smallest(nodes);
}

std::optional<NodeSize> NodeSizes::find_smallest(const PartitionNodes& nodes) const {
  std::optional<NodeSize> least;
  Count count = 0;
  Count cpus = 0;
  const bool all_found = for_each_host(nodes.names, [&](const std::string& name) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return false;
    const NodeSize& size = found->second;
    // An optional with no value is the lesser, so one unknown size makes the least unknown.
    least = least ? NodeSize{std::min(least->cpus, size.cpus), std::min(least->memory, size.memory)}
                  : size;
    cpus = saturating_sum(cpus, size.cpus);
    return ++count <= nodes.count;
  });
  return all_found && count == nodes.count && cpus == nodes.cpus ? least : std::nullopt;
}

}  // namespace spolicy
