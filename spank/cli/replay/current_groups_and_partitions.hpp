// Looks up groups and partitions as they are now, for audit lines that did not record them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "spank/host/client_cluster.hpp"

namespace spolicy {

class CurrentGroupsAndPartitions {
 public:
  explicit CurrentGroupsAndPartitions(const std::optional<std::string>& slurm_conf);
  // Answers Unknown if the fact depends on where the job was submitted, or after a failed look-up.
  Answer ask(const std::string& user, Question question, std::string_view key);

 private:
  Answer look_up(Question question, const std::string& key);

  ClientCluster cluster_;
  bool has_failed_ = false;
  std::map<std::pair<Question, std::string>, Answer> answers_;
};

}  // namespace spolicy
