// Where a command takes the cluster's records from: the snapshot if there is a good one, and else
// the controller.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "spank/host/slurm/controller_source.hpp"
#include "spank/host/snapshot/snapshot_file.hpp"
#include "spank/policy/model/policy.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// NOLINTNEXTLINE(misc-multiple-inheritance): both are interfaces, with some default answers.
class ClientCluster final : public AnswerSource, private ClusterSource {
 public:
  // Without libslurm, the controller is not asked. With `user`, it shows what that user may see.
  // For `only_warns`, see LiveSiteSetup.
  explicit ClientCluster(std::optional<Libslurm> libslurm, std::optional<std::string> user = {},
                         std::optional<SnapshotSetting> snapshot = {},
                         std::function<bool()> only_warns = {});

  Cluster& cluster() { return cluster_.value(); }
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool is_cached(Question question, std::string_view key) const override;
  // From now on it asks the controller first, and goes by the snapshot only where it gets no
  // answer.
  bool recheck_cluster() override;
  [[nodiscard]] std::optional<std::string> snapshot_problem() const override { return problem_; }

 private:
  SharedRecord fetch(RecordKind kind, const std::string& name) override;
  bool spares_nodes() override;
  void need_nodes_only_for_hints() override { nodes_are_for_hints_ = true; }
  bool open_snapshot();
  SharedRecord from_snapshot(RecordKind kind, const std::string& name);
  SharedRecord confirmed(RecordKind kind, const std::string& name);
  bool may_have_new_nodes(const std::string& partition);

  std::optional<ControllerRecords> records_;
  std::optional<ControllerSource> controller_;
  std::optional<SnapshotSetting> setting_;
  std::function<bool()> only_warns_;
  std::unique_ptr<SnapshotFile> snapshot_;
  std::optional<std::string> problem_;
  std::optional<Cluster> cluster_;
  bool prefers_controller_ = false;
  bool nodes_are_for_hints_ = false;
  bool used_snapshot_ = false;
  bool has_partitions_ = false;  // Asking about one costs no further request.
};

}  // namespace spolicy
