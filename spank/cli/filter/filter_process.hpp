// Runs a site's job_submit.lua in a process of its own, so that nothing it does can stop spolicy.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <vector>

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
  std::vector<FilterAction> fields;  // In the order that it set them.
  std::vector<FilterAction> variables;
  std::vector<FilterAction> stopped;  // Such as "running sacctmgr ...".
  bool reached_new_line = false;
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

  // The filter keeps its globals from job to job, unless it had to be ended.
  FilterResult submit(const FilterJob& job);

  [[nodiscard]] const std::string& lua_version() const { return lua_version_; }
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
  std::vector<FilterAction> stopped_;
  std::chrono::nanoseconds cpu_limit_ = std::chrono::seconds(1);
  std::chrono::nanoseconds longest_run_{};
};

}  // namespace spolicy
