// The Site of a client command. It answers from this process, this host, a snapshot and libslurm.
#pragma once

#include <optional>
#include <string>

#include "parser/model/environment.hpp"
#include "spank/host/client_cluster.hpp"
#include "spank/host/system/path_probe.hpp"
#include "spank/host/system/submitting_user.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

struct LiveSiteSetup {
  Environment environment;
  // If set, the user's facts come from this user's entry instead of the process's real ids.
  std::optional<std::string> user;
  // The dlsym handle of an initialised libslurm. Without one, the controller is not asked.
  std::optional<void*> libslurm;
  std::optional<SnapshotSetting> snapshot;
};

class LiveSite final : public Site {
 public:
  explicit LiveSite(LiveSiteSetup setup);
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool is_cached(Question question, std::string_view key) const override;
  Cluster* cluster(Question /*question*/) override { return &cluster_.cluster(); }
  // This process cannot tell what another user may do.
  std::optional<PathState> path_state(const std::string& path) override {
    return setup_.user ? std::nullopt : paths_.state_of(path);
  }
  void recheck_groups() override { user_.be_thorough(); }
  bool recheck_cluster() override { return cluster_.prefer_controller(); }
  [[nodiscard]] const std::optional<std::string>& snapshot_problem() const {
    return cluster_.snapshot_problem();
  }

 private:
  Answer listed_groups(std::string_view names);

  LiveSiteSetup setup_;
  SubmittingUser user_;
  std::optional<ControllerRecords> controller_;
  ClientCluster cluster_;
  PathProbe paths_;
};

}  // namespace spolicy
