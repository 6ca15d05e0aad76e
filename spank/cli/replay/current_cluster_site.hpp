// Looks up groups and partitions as they are now, for audit lines that did not record them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "spank/cli/common/standalone_site.hpp"

namespace spolicy {

class CurrentClusterSite {
 public:
  explicit CurrentClusterSite(const std::optional<std::string>& slurm_conf);
  // Answers Unknown if the fact depends on where the job was submitted, or after a failed look-up.
  Answer ask(const std::string& user, Question question, std::string_view key);

 private:
  Answer look_up(Question question, const std::string& key);

  StandaloneSite cluster_;
  bool can_ask_cluster_;
  std::map<std::pair<Question, std::string>, Answer> answers_;
};

}  // namespace spolicy
