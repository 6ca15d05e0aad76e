// The cluster's records in slurmctld. Lua shows the partitions as they are now, slurm.conf has
// their other defaults and the size of their nodes, and all else comes from the snapshot.
#pragma once

#include <ctime>
#include <optional>
#include <string>

#include "spank/controller/kept_snapshot.hpp"
#include "spank/controller/slurm_lua.hpp"
#include "spank/host/slurm/slurm_conf.hpp"
#include "spank/host/system/watched_files.hpp"
#include "spank/policy/model/policy.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// What is kept from one request to the next.
struct KeptCluster {
  std::string slurm_conf_path;
  WatchedFiles slurm_conf_files;
  std::optional<SlurmConf> slurm_conf;
  KeptSnapshot snapshot;
};

// For one request. It looks at each file only once a record needs it.
// NOLINTNEXTLINE(misc-multiple-inheritance): both are interfaces, with some default answers.
class ControllerCluster final : public AnswerSource, private ClusterSource {
 public:
  ControllerCluster(const LuaTable& part_list, const LuaTable& slurm, KeptCluster& kept,
                    const SiteSettings& settings)
      : part_list_(part_list), slurm_(slurm), kept_(kept), settings_(settings) {}
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool is_cached(Question question, std::string_view /*key*/) const override {
    return is_of_partition(question);
  }

 private:
  SharedRecord fetch(RecordKind kind, const std::string& name) override;
  std::optional<NodeSizeRange> node_sizes(const Partition& partition) override;
  SlurmConf& slurm_conf();
  SharedRecord from_snapshot(RecordKind kind, const std::string& name);
  SharedRecord current_partition(const std::string& name);
  SharedRecord nodes_if_unchanged(RecordKind kind, const std::string& partition);
  [[nodiscard]] PartitionList partition_list() const;

  const LuaTable& part_list_;
  const LuaTable& slurm_;
  KeptCluster& kept_;
  const SiteSettings& settings_;
  Cluster cluster_{*this, std::time(nullptr)};
  bool snapshot_checked_ = false;
  bool conf_checked_ = false;
};

}  // namespace spolicy
