// Runs a site's filter in a process of its own, so that nothing it does can stop spolicy.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "spank/cli/filter/coverage.hpp"
#include "spank/cli/filter/lua_value.hpp"

namespace spolicy {

struct FilterAction {
  std::string subject;
  LuaField value;
  std::string place;  // "job_submit.lua:12"
};

struct FilterResult {
  std::optional<std::string> error;  // Otherwise it returned `code`.
  long long code = 0;
  std::string place;  // Of its last message, or else of its return.
  std::string message;
  std::vector<FilterAction> fields;    // Or a cli_filter's options, in the order that it set them.
  std::vector<FilterAction> defaults;  // The options that it set before the user's were read.
  std::vector<FilterAction> variables;
  std::vector<FilterAction> stopped;  // Such as "running sacctmgr ...".
  std::string path;                   // A hash of the lines that it ran, in their order.
  bool took_new_path = false;
  std::vector<std::string> newly_read;  // The fields that it read on a line for the first time.
};

struct FilterOptions {
  std::string path;
  std::optional<std::string> lua_version;
  bool stops_side_effects = true;
};

class FilterProcess {
 public:
  // Throws CannotRun if the filter does not load.
  FilterProcess(FilterOptions options, const FilterSetup& setup);
  FilterProcess(const FilterProcess&) = delete;
  FilterProcess& operator=(const FilterProcess&) = delete;
  ~FilterProcess() { stop(); }

  // A job_submit.lua keeps its globals from job to job, unless it had to be ended.
  FilterResult submit(const FilterJob& job);

  [[nodiscard]] const std::string& lua_version() const { return lua_version_; }
  [[nodiscard]] bool is_cli_filter() const { return defined_.contains("slurm_cli_pre_submit"); }
  [[nodiscard]] bool takes_updates() const { return defined_.contains("slurm_job_modify"); }
  // Its CPU time so far. Where it may run programs, or does not end, waiting counts too.
  [[nodiscard]] std::chrono::nanoseconds time_spent() const { return time_spent_; }
  // By the file's path.
  [[nodiscard]] const std::map<std::string, FileCoverage>& coverage() const { return coverage_; }
  // The paths of the Lua files that it has asked for, whether they exist or not.
  [[nodiscard]] const std::set<std::string>& files() const { return files_; }
  [[nodiscard]] const std::vector<FilterAction>& stopped_while_loading() const { return stopped_; }

 private:
  FilterResult start();
  int stop();
  FilterResult exchange(const std::string& request, std::chrono::nanoseconds cpu_limit);
  bool take_events(std::string& received, FilterResult& result);
  [[nodiscard]] std::chrono::nanoseconds cpu_time() const;

  FilterOptions options_;
  std::string setup_;
  std::string lua_version_;
  pid_t child_ = 0;
  int socket_ = -1;
  std::set<std::string> files_;
  std::set<std::string> defined_;
  std::map<std::string, FileCoverage> coverage_;
  std::set<std::string> paths_taken_;
  std::vector<FilterAction> stopped_;
  std::chrono::nanoseconds cpu_limit_ = std::chrono::seconds(1);
  std::chrono::nanoseconds longest_run_{};
  std::chrono::nanoseconds time_spent_{};
};

}  // namespace spolicy
