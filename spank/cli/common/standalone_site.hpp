// The live Site for spolicy, which is not linked to libslurm. It loads libslurm when needed.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "spank/host/live_site.hpp"

namespace spolicy {

class StandaloneSite final : public Site {
 public:
  // Without a slurm.conf, the controller's facts are unknown.
  StandaloneSite(LiveSiteSetup setup, std::optional<std::string> slurm_conf);
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool is_cached(Question question, std::string_view key) const override {
    return site_->is_cached(question, key);
  }
  // Whether a fact was unknown only because there was no controller to ask.
  [[nodiscard]] bool missed_controller() const { return missed_controller_; }

 private:
  void open_libslurm();

  LiveSiteSetup setup_;
  std::optional<std::string> slurm_conf_;
  std::unique_ptr<Site> site_;
  std::optional<Failure> failure_;
  bool missed_controller_ = false;
};

}  // namespace spolicy
