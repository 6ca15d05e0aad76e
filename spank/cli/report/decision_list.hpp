// The single decisions that `spolicy report --user` and `--rule` list.
#pragma once

#include <cstddef>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "spank/cli/report/audit_reader.hpp"

namespace spolicy {

class DecisionList {
 public:
  DecisionList(std::optional<std::string> user, std::optional<std::string> rule)
      : user_(std::move(user)), rule_(std::move(rule)) {}

  void add(const RepeatedRecord& line);
  // One for each job, the newest last.
  std::vector<RepeatedRecord> take() &&;

 private:
  [[nodiscard]] bool is_wanted(const Record& record) const;

  std::optional<std::string> user_;
  std::optional<std::string> rule_;
  std::vector<RepeatedRecord> kept_;
  std::map<AuditId, std::size_t> places_;
};

std::string decision_text(const RepeatedRecord& decision);
nlohmann::json decision_json(const RepeatedRecord& decision);

}  // namespace spolicy
