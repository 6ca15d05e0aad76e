// What job_submit/lua hides of the cluster and slurm.conf states: defaults, and the nodes' sizes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/units.hpp"
#include "spank/host/system/watched_files.hpp"

namespace spolicy {

struct NodeSize {
  Count cpus;
  Mebibytes memory;
};

// A partition's nodes, as the controller has them now.
struct PartitionNodes {
  std::string names;
  Count count = 0;
  Count cpus = 0;
  friend auto operator<=>(const PartitionNodes&, const PartitionNodes&) = default;
};

class SlurmConf {
 public:
  SlurmConf(const std::string& path, std::string_view cluster);
  [[nodiscard]] bool is_stale() const { return files_.edited() || files_.needs_rereading(); }
  // False if a file could not be read, so that anything may be missing.
  [[nodiscard]] bool is_whole() const { return whole_; }

  // Keys are in lower case. A partition's own setting hides the cluster's.
  [[nodiscard]] std::optional<Count> cluster_setting(std::string_view key) const;
  [[nodiscard]] std::optional<Count> partition_setting(std::string_view partition,
                                                       std::string_view key) const;
  // The fewest CPUs and the least memory. Nothing if the file does not add up to these nodes, as
  // with dynamic nodes and specialised cores.
  std::optional<NodeSize> smallest_node(const PartitionNodes& nodes);

 private:
  using Keys = std::map<std::string, std::string, std::less<>>;
  void read(const std::string& path, std::string_view cluster, int depth);
  void take(Keys line);
  [[nodiscard]] std::optional<NodeSize> find_smallest_node(const PartitionNodes& nodes) const;

  std::string folder_;
  WatchedFiles files_;
  bool whole_ = true;
  Keys cluster_;
  Keys node_defaults_;
  Keys partition_defaults_;
  std::vector<std::pair<std::string, NodeSize>> nodes_;
  std::map<std::string, Keys, std::less<>> partitions_;
  std::map<PartitionNodes, std::optional<NodeSize>> smallest_;
};

}  // namespace spolicy
