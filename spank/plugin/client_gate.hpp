// What the plugin does during one run of sbatch, salloc or srun.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spank/host/audit/record.hpp"
#include "spank/host/live_site.hpp"
#include "spank/plugin/command/plugstack.hpp"
#include "spank/plugin/read/component_cursor.hpp"
#include "spank/plugin/read/filter_defaults.hpp"
#include "spank/plugin/read/site_options.hpp"
#include "spank/plugin/read/submission_reader.hpp"
#include "spank/plugin/rewrite/parse_hook.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/fixes/command_job.hpp"

namespace spolicy {

// What the command must do once a method of ClientGate has returned.
enum class NextAction : std::uint8_t { proceed, exit_success, exit_failure };

// Slurm calls before_options once, and then on_option and after_component for each component.
//
// The job is parsed and decided in before_options, because the rewrites must be known before Slurm
// parses it. The decision is reported after the last component, because until then Slurm may refuse
// the job with its own message. An exception is a fault, and on_error says what becomes of the job.
//
// With a cli_filter, a component's defaults are known only once Slurm has begun to parse it. The
// job is then decided in on_option, once for each component.
class ClientGate {
 public:
  ClientGate(Command command, std::span<char*> words) noexcept;

  NextAction before_options(spank_t spank, std::span<char* const> arguments,
                            spank_opt_cb_f callback) noexcept;
  NextAction on_option(int number, const char* text) noexcept;
  NextAction after_component(spank_t spank) noexcept;

  // srun unloads its plugins only if it has created a step.
  void before_unloading() noexcept;

 private:
  template <class Work>
  void catch_failures(Work work) noexcept;

  void start(spank_t spank, std::span<char* const> arguments, spank_opt_cb_f callback);
  void parse_job(spank_t spank);
  CommandJob command_job();
  bool finish_loading();
  void decide_job();
  void decide_if_postponed();
  void start_rewriting();
  void print_rules();

  void compare_with_slurm();
  void export_site_options(spank_t spank) const;
  void export_rewrites(spank_t spank) const;
  NextAction report() noexcept;
  void report_snapshot_problem() const;
  void read_refused_line();
  void explain_line_at_exit(int status) noexcept;
  void register_explanation();
  void explain_refusal_at_exit(int status) noexcept;
  void explain_missing_step(int error, int status) const;
  NextAction report_failure();
  NextAction report_decision(const Decision& decision, const Submission& submission, Site& site);

  [[nodiscard]] bool is_step() const;
  [[nodiscard]] bool is_sure_to_refuse() const;
  [[nodiscard]] bool needs_hook() const { return edits_ || filter_defaults_; }
  [[nodiscard]] bool is_off() const { return policy_.settings.mode == Mode::off; }

  std::span<char*> words_;
  Command command_;
  bool srun_inside_job_;
  std::span<char* const> plugin_words_;  // Slurm frees them when it unloads the plugin.
  PluginArguments arguments_;
  Policy policy_;
  PolicyCache cache_;
  TimeBudget fix_time_{fix_time_in_command};
  TimeBudget no_fix_time_{{}};
  bool has_finished_loading_ = false;
  SiteOptions site_options_;
  ComponentCursor cursor_;

  std::optional<SubmissionReader> reader_;
  std::optional<FilterDefaults> filter_defaults_;  // Only at a site that has a cli_filter.
  std::optional<ParseResult> parsed_;
  bool decision_postponed_ = false;
  std::optional<Site> site_;
  std::optional<Decision> decision_;
  std::optional<AuditId> audit_id_;
  std::optional<std::vector<Component>> with_filtered_files_;  // See export_file.hpp.
  std::optional<OptionEdits> edits_;
  ParseHook hook_;
  bool hook_was_called_ = false;
  bool is_unloaded_ = false;

  bool has_reported_ = false;  // Slurm has taken every option.
  bool has_registered_explanation_ = false;
  bool check_only_ = false;  // The user gave --site-check.
  // Why the job cannot be checked.
  std::optional<std::string> failure_;
  bool failure_reported_ = false;
  NextAction next_action_ = NextAction::proceed;
};

}  // namespace spolicy
