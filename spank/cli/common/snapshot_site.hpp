// The Site for --snapshot PATH. It knows the cluster, however old the snapshot is, and nothing
// else.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "spank/cli/common/arguments.hpp"
#include "spank/host/snapshot/snapshot_file.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

class SnapshotSite final : public Site {
 public:
  // Throws UnusableSnapshot.
  explicit SnapshotSite(const std::string& path);
  // Absent for a question that is not about the cluster.
  Answer ask(Question question, std::string_view key) override;
  Cluster* cluster(Question /*question*/) override { return &cluster_; }
  [[nodiscard]] bool has_partitions() const {
    return !file_.header().left_out.contains(RecordKind::partition);
  }
  Cluster& records() { return cluster_; }

 private:
  SnapshotFile file_;
  Cluster cluster_;
};

// Null without --snapshot. With it, the policy is changed to name that snapshot.
std::unique_ptr<SnapshotSite> use_named_snapshot(const Arguments& arguments, Policy& policy);

}  // namespace spolicy
