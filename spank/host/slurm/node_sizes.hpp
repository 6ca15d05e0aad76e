// The CPUs, memory and GPUs that the NodeName lines of slurm.conf give each node.
#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "spank/cluster/model/records.hpp"

namespace spolicy {

// KEY=VALUE in slurm.conf, with the key as it was written.
struct ConfSetting {
  std::string_view key;
  std::string_view value;
};

// A partition's nodes, as the controller has them now.
struct PartitionNodes {
  std::string names;
  Count count = 0;
  Count cpus = 0;  // With those that are reserved for the system.
  friend auto operator<=>(const PartitionNodes&, const PartitionNodes&) = default;
};

class NodeSizes {
 public:
  // The line's first setting is NodeName.
  void add_line(std::span<const ConfSetting> line);
  // Nothing if the file's totals of nodes and CPUs differ from the controller's, as they do with
  // dynamic nodes.
  std::optional<NodeSizeRange> range_of(const PartitionNodes& nodes);

 private:
  struct Numbers {
    std::optional<Count> cpus;
    std::optional<Count> boards;
    std::optional<Count> sockets;
    std::optional<Count> sockets_per_board;
    std::optional<Count> cores_per_socket;
    std::optional<Count> threads_per_core;
    std::optional<Count> memory;
    std::optional<Count> reserved_memory;
    std::optional<Count> reserved_cores;
    std::string reserved_cpus;
    Count gpus = 0;
  };
  struct Node {
    NodeSize size;
    Count all_cpus;
  };
  static std::optional<Node> node_of(const Numbers& node);
  void index_lines();
  [[nodiscard]] std::optional<NodeSizeRange> find_range(const PartitionNodes& nodes) const;

  Numbers defaults_;
  std::vector<std::pair<std::string, Node>> lines_;  // Until they are indexed.
  std::unordered_map<std::string, Node> by_name_;
  std::map<PartitionNodes, std::optional<NodeSizeRange>> ranges_;
};

}  // namespace spolicy
