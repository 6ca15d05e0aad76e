// The snapshot of --snapshot PATH. It answers for the cluster, however old it is.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "spank/cli/common/arguments.hpp"
#include "spank/host/snapshot/snapshot_file.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

class NamedSnapshot final : public AnswerSource {
 public:
  // Throws UnusableSnapshot.
  explicit NamedSnapshot(const std::string& path);
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool has_partitions() const {
    return !file_.header().left_out.contains(RecordKind::partition);
  }
  Cluster& records() { return cluster_; }

 private:
  SnapshotFile file_;
  Cluster cluster_;
};

// Null without --snapshot. With it, the policy is changed to name that snapshot.
std::unique_ptr<NamedSnapshot> use_named_snapshot(const Arguments& arguments, Policy& policy);

}  // namespace spolicy
