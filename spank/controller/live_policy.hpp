// The policy in force in the controller. It is read again when its files change, and the old one is
// kept if the new one has errors.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "spank/host/system/watched_files.hpp"
#include "spank/job_desc/controller_visibility.hpp"
#include "spank/policy/facts/policy_cache.hpp"

namespace spolicy {

// Lines for slurmctld's log.
using LogLines = std::vector<std::string>;

// A policy, with what is worked out from it once.
struct PreparedPolicy {
  explicit PreparedPolicy(Policy read);
  const Policy policy;
  PolicyCache cache;
  const ControllerVisibility visibility;
};

class LivePolicy {
 public:
  // The last policy at `path` that had no errors. Until there is one, it is the valid rules of the
  // policy that is there.
  PreparedPolicy& current(const std::string& path, LogLines& log);
  // Logs the faults that have not been logged since the policy last changed.
  void log_new(const std::vector<Diagnostic>& faults, LogLines& log);

 private:
  void reload(LogLines& log);
  void log_bad_rows(LogLines& log);
  // Spares a reload if each of these is a list or table file with no error. Says whether it did.
  bool replace_lists(const List& paths);

  std::string path_;
  WatchedFiles files_;
  std::unique_ptr<PreparedPolicy> loaded_;
  bool good_ = false;
  bool up_to_date_ = false;  // The files as they were last read had no errors.
  LogLines last_complaints_;
  LogLines last_bad_rows_;
  std::set<std::string> faulted_;
};

}  // namespace spolicy
