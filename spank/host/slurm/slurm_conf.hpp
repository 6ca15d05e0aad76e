// Reads slurm.conf and the files that it includes. spolicy needs this because libslurm exits on an
// error in them. The controller needs it for the defaults and node sizes that job_submit/lua hides.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "parser/model/units.hpp"
#include "spank/host/slurm/node_sizes.hpp"
#include "spank/host/system/policy_files.hpp"

namespace spolicy {

class SlurmConf {
 public:
  // `cluster` stands for %c in an Include, until the file sets ClusterName.
  explicit SlurmConf(const std::string& path, std::string_view cluster = {},
                     const FileReader& read_file = read_regular_file);
  // False if a file could not be read, so any setting may be missing.
  [[nodiscard]] bool is_whole() const { return whole_; }

  // Keys are in lower case. A partition's own setting overrides the cluster's.
  [[nodiscard]] std::string cluster_text(std::string_view key) const;  // Empty if it is not set.
  [[nodiscard]] std::optional<Count> cluster_setting(std::string_view key) const;
  [[nodiscard]] std::optional<Count> partition_setting(std::string_view partition,
                                                       std::string_view key) const;
  std::optional<NodeSizeRange> node_sizes(const PartitionNodes& nodes) {
    return nodes_.range_of(nodes);
  }

 private:
  using Keys = std::map<std::string, std::string, std::less<>>;
  // False if the includes nest too deep, as when a file includes itself.
  bool read(const std::string& path, const FileReader& read_file, int depth);
  void add_line(std::span<const ConfSetting> settings);

  std::string folder_;
  bool whole_ = true;
  Keys cluster_;
  Keys partition_defaults_;
  std::map<std::string, Keys, std::less<>> partitions_;
  NodeSizes nodes_;
};

}  // namespace spolicy
