// The plugin's life in one run of sbatch, salloc or srun.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "spank/plugin/arguments.hpp"
#include "spank/plugin/component_cursor.hpp"
#include "spank/plugin/judgement.hpp"
#include "spank/plugin/parse_hook.hpp"
#include "spank/plugin/site_options.hpp"
#include "spank/plugin/submission_reader.hpp"

namespace spolicy {

// Slurm calls these in order: before_options once, then on_option and after_component for each
// component. An exception in any of them is a fault, and on_error decides.
class ClientGate {
 public:
  ClientGate(Command command, std::span<char*> words) noexcept;

  void before_options(spank_t spank, std::span<char* const> arguments,
                      spank_opt_cb_f callback) noexcept;
  void on_option(int number, const char* text) noexcept;
  void after_component(spank_t spank) noexcept;

 private:
  template <class Work>
  void guarded(Work work) noexcept;

  void start(spank_t spank, std::span<char* const> arguments, spank_opt_cb_f callback);
  void read(spank_t spank);
  void settle();
  void catch_up();
  void enter_hook();
  [[noreturn]] void print_rules() const;

  void export_site_options(spank_t spank) const;
  void check_progress();
  void conclude() noexcept;

  [[nodiscard]] bool is_step() const;
  [[nodiscard]] bool is_off() const { return policy_.settings.mode == Mode::off; }

  std::span<char*> words_;
  Command command_;
  bool inside_job_step_;
  PluginArguments arguments_;
  Policy policy_;
  SiteOptions site_options_;
  ComponentCursor cursor_;

  std::optional<SubmissionReader> reader_;
  std::optional<ParseResult> reading_;
  std::optional<Judgement> judgement_;
  std::optional<OptionEdits> edits_;
  ParseHook hook_;
  bool settled_ = false;
  bool hooked_ = false;

  bool check_only_ = false;
  // Why the job cannot be judged.
  std::optional<std::string> failure_;
  bool failure_told_ = false;
};

}  // namespace spolicy
