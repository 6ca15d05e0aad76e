// The groups and the partitions as they are now, for a replay whose lines lack them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "spank/cli/outside_site.hpp"

namespace spolicy {

class CurrentClusterSite {
 public:
  explicit CurrentClusterSite(const std::optional<std::string>& slurm_conf);
  // Unknown for what this host cannot tell of a submission made elsewhere, and after a failure.
  Answer ask(const std::string& user, Question question, std::string_view key);

 private:
  Answer look_up(Question question, const std::string& key);

  OutsideSite cluster_;
  bool cluster_answers_;
  std::map<std::pair<Question, std::string>, Answer> answers_;
};

}  // namespace spolicy
