// The live Site for spolicy, which is not linked to libslurm. It loads libslurm when needed.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "spank/host/live_site.hpp"

namespace spolicy {

// Gives its handle, once it has read slurm.conf. Throws LookUpFailed.
void* open_libslurm(const std::string& slurm_conf);

class StandaloneSite final : public Site {
 public:
  // Without a slurm.conf, the controller is not asked.
  StandaloneSite(LiveSiteSetup setup, std::optional<std::string> slurm_conf);
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool is_cached(Question question, std::string_view key) const override {
    return site_->is_cached(question, key);
  }
  Cluster* cluster(Question question) override { return site_->cluster(question); }
  std::optional<PathState> path_state(const std::string& path) override {
    return site_->path_state(path);
  }
  void recheck_groups() override { site_->recheck_groups(); }
  bool recheck_cluster() override { return site_->recheck_cluster(); }
  [[nodiscard]] const std::optional<std::string>& snapshot_problem() const {
    return site_->snapshot_problem();
  }
  // Whether a fact was unknown only because there was no controller to ask.
  [[nodiscard]] bool missed_controller() const { return missed_controller_; }

 private:
  LiveSiteSetup setup_;
  std::optional<std::string> slurm_conf_;
  std::unique_ptr<LiveSite> site_;
  std::optional<Failure> failure_;
  bool missed_controller_ = false;
};

}  // namespace spolicy
