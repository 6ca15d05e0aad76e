// A Site whose answers are written down: by a [[test]], by --fact, or in an audit line.
#pragma once

#include <string>
#include <string_view>

#include "spank/policy/model/fact.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// Answers from `facts`. There, "partition", "account" and "qos" are the cluster's defaults.
class StatedSite final : public Site {
 public:
  // What is not stated is asked of `rest`, or is absent without one.
  explicit StatedSite(FactValues facts, Site* rest = nullptr);
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool is_cached(Question question, std::string_view key) const override;
  Cluster* cluster(Question question) override;
  std::optional<PathState> path_state(const std::string& path) override {
    return rest_ != nullptr ? rest_->path_state(path) : std::nullopt;
  }
  void recheck_groups() override;
  bool recheck_cluster() override { return rest_ != nullptr && rest_->recheck_cluster(); }

 private:
  Answer variable_names();

  FactValues facts_;
  Site* rest_;
};

// The name of the fact that holds the answer to a question. Empty if there is none.
std::string fact_that_answers(Question question, std::string_view key);
// "partition_info.gpu.max_time" states partition_info.max_time for one partition, and
// "partition_info.gpu.can_run" states can_run.
std::string name_for_partition(std::string_view fact, std::string_view partition);

// Whether stating this fact has any effect.
bool can_be_stated(const Fact& fact);

}  // namespace spolicy
