// Where a command takes the cluster's records from: the snapshot if there is a good one, and else
// the controller.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "spank/host/slurm/controller_source.hpp"
#include "spank/host/snapshot/snapshot_file.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

class ClientCluster final : private ClusterSource {
 public:
  // `controller` may be null.
  ClientCluster(ControllerRecords* controller, std::optional<SnapshotSetting> snapshot);

  Cluster& cluster() { return cluster_.value(); }
  // From now on it asks the controller first, and goes by the snapshot only where it gets no
  // answer. Says whether that may change a record that was given out.
  bool prefer_controller();
  // Why the snapshot was needed and could not be used.
  [[nodiscard]] const std::optional<std::string>& snapshot_problem() const { return problem_; }
  // Whether asking about a partition costs no request.
  [[nodiscard]] bool has_partitions() const { return has_partitions_; }

 private:
  SharedRecord fetch(RecordKind kind, const std::string& name) override;
  SharedRecord from_snapshot(RecordKind kind, const std::string& name);
  SharedRecord confirmed(RecordKind kind, const std::string& name);
  bool may_have_new_nodes(const std::string& partition);

  ControllerRecords* records_;
  std::optional<ControllerSource> controller_;
  std::optional<SnapshotSetting> setting_;
  std::unique_ptr<SnapshotFile> snapshot_;
  std::optional<std::string> problem_;
  std::optional<Cluster> cluster_;
  bool prefers_controller_ = false;
  bool used_snapshot_ = false;
  bool has_partitions_ = false;
};

}  // namespace spolicy
