// The controller's verdict on a submission or an update.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "spank/controller/audit_writer.hpp"
#include "spank/controller/live_policy.hpp"
#include "spank/controller/request_answers.hpp"
#include "spank/policy/decide.hpp"

namespace spolicy {

// What the module learns from the process that it is loaded into.
struct ControllerHost {
  Release release;
  std::string slurm_conf_path;
  std::function<bool(uid_t)> is_administrator;
  bool knows_message = false;  // Whether job_desc_msg_t is laid out as this build expects.
};

struct ControllerVerdict {
  bool accepted = true;
  // For the user. An accepted job has one only if it is known that the plugin has not seen it.
  std::string message;
  LogLines log;
};

class ControllerGate {
 public:
  explicit ControllerGate(ControllerHost host);
  [[nodiscard]] const ControllerHost& host() const { return host_; }
  // `settings` is the shim's table, with `policy` and `on_error`.
  ControllerVerdict judge(const JobRequest& request, const LuaTable& settings, uid_t sender);

 private:
  void apply_policy(const JobRequest& request, const ControllerVisibility& visibility,
                    PolicyCache& cache, OnError on_error, uid_t sender, ControllerVerdict& verdict);
  [[nodiscard]] std::string policy_path(const LuaTable& settings) const;

  ControllerHost host_;
  SiteCache cache_;
  LivePolicy policy_;
  AuditWriter audit_;
};

}  // namespace spolicy
