// Reads slurm.conf and the files that it includes. spolicy needs this because libslurm exits on an
// error in them. The controller needs it for the defaults and node sizes that job_submit/lua hides.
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
  // `cluster` stands for %c in an Include, until the file sets ClusterName.
  explicit SlurmConf(const std::string& path, std::string_view cluster = {});
  [[nodiscard]] bool is_stale() const { return files_.edited() || files_.needs_rereading(); }
  // False if a file could not be read, so any setting may be missing.
  [[nodiscard]] bool is_whole() const { return whole_; }

  // Keys are in lower case. A partition's own setting overrides the cluster's.
  [[nodiscard]] std::string cluster_text(std::string_view key) const;  // Empty if it is not set.
  [[nodiscard]] std::optional<Count> cluster_setting(std::string_view key) const;
  [[nodiscard]] std::optional<Count> partition_setting(std::string_view partition,
                                                       std::string_view key) const;
  // The fewest CPUs and the least memory among `nodes`. Nothing if the file's totals of nodes and
  // CPUs differ from the controller's, as they do with dynamic nodes and specialised cores.
  std::optional<NodeSize> smallest_node(const PartitionNodes& nodes);

 private:
  using Keys = std::map<std::string, std::string, std::less<>>;
  // False if the includes nest too deep, as when a file includes itself.
  bool read(const std::string& path, int depth);
  void add_line(Keys line);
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
