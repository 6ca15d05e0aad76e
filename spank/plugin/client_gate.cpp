#include "spank/plugin/client_gate.hpp"

#include <dlfcn.h>
#include <getopt.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "spank/host/audit/audit.hpp"
#include "spank/host/audit/syslog.hpp"
#include "spank/host/decide_in_command.hpp"
#include "spank/host/slurm/controller_checks.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/host/system/option_lookups.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/host/system/process.hpp"
#include "spank/plugin/output/output.hpp"
#include "spank/plugin/output/refusal.hpp"
#include "spank/plugin/output/stderr_tail.hpp"
#include "spank/plugin/read/script_capture.hpp"
#include "spank/plugin/rewrite/export_file.hpp"
#include "spank/plugin/step_refusal.hpp"
#include "spank/plugin/variables/job_environment.hpp"
#include "spank/plugin/variables/site_variables.hpp"
#include "spank/policy/fixes/add_fixes.hpp"
#include "spank/policy/lua/indirect_facts.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

// Whether an error may have kept some of the policy's [option] tables from loading.
bool may_lack_options(const Policy& policy) {
  return !policy.complete || std::any_of(policy.errors.begin(), policy.errors.end(),
                                         [](const Diagnostic& each) { return each.rule.empty(); });
}

bool has_rewrites(const Policy& policy) {
  return std::any_of(policy.rules.begin(), policy.rules.end(),
                     [](const Rule& rule) { return rule.kind == Rule::Kind::rewrite; });
}

FactReport facts_to_list(const Policy& policy, const Submission& submission) {
  if (any_component_has(submission, "site-check")) {
    return any_component_has(submission, "verbose") ? FactReport::all : FactReport::without_lookups;
  }
  return may_audit(policy) ? FactReport::for_audit : FactReport::none;
}

bool may_have_gate() {
  const char* plugins = loaded_slurm_conf(RTLD_DEFAULT).job_submit_plugins;
  return plugins != nullptr && runs_job_submit_lua(plugins);
}

bool has_failed_lua(const Decision& decision) {
  return std::ranges::any_of(decision.findings, [](const Finding& finding) {
    return std::ranges::any_of(finding.failed, &FailedEntry::lua);
  });
}

bool may_log_what_lua_gave(const Decision& decision, const Policy& policy,
                           const PolicyCache& cache) {
  const auto& site_lua = policy.settings.lua;
  if (!site_lua.empty() && cache.content_if_read(*site_lua.front()) == nullptr)
    return false;  // No Lua has run.
  const bool has_effect = !decision.findings.empty() || !decision.rewrites.empty();
  return !decision.faults.empty() || (has_effect && asks_for_audit_line(decision, policy));
}

}  // namespace

ClientGate::ClientGate(Command command, std::span<char*> words) noexcept
    : words_(words),
      command_(command),
      srun_inside_job_(command == Command::srun && std::getenv("SLURM_JOB_ID") != nullptr),
      cursor_(command, words) {}

template <class Work>
void ClientGate::catch_failures(Work work) noexcept try {
  work();
} catch (const ScriptLost&) {
  next_action_ = NextAction::exit_failure;
} catch (const std::bad_alloc&) {
  failure_ = "out of memory";  // std::string holds a text this short without allocating.
} catch (const std::exception& error) {
  failure_ = error.what();
}

bool ClientGate::is_step() const {
  return srun_inside_job_ ||
         (command_ == Command::srun && parsed_ && std::holds_alternative<NoJob>(*parsed_));
}

NextAction ClientGate::before_options(spank_t spank, std::span<char* const> arguments,
                                      spank_opt_cb_f callback) noexcept {
  plugin_words_ = arguments;
  if (srun_inside_job_) register_explanation();
  if (srun_inside_job_ && !may_need_site_options(words_)) return NextAction::proceed;
  catch_failures([&] { start(spank, arguments, callback); });
  return next_action_;
}

void ClientGate::start(spank_t spank, std::span<char* const> arguments, spank_opt_cb_f callback) {
  arguments_ = read_plugin_arguments(arguments);
  unset_inherited_options();
  site_options_.register_built_in(spank, callback);
  policy_ = load_policy(arguments_.policy, WithTests::no, WithIndirectFacts::no);
  policy_.errors.insert(policy_.errors.begin(), arguments_.errors.begin(), arguments_.errors.end());
  for (const SiteOption& option : policy_.options) site_options_.add(spank, option);
  if (may_lack_options(policy_)) site_options_.add_guessed(spank, words_);
  // This cannot wait for the option's callback, since sbatch would first wait for a script.
  if (asks_for_rules(words_)) return print_rules();
  if (srun_inside_job_ || (is_off() && !may_lack_options(policy_))) return;

  unset_parents_variables(spank);
  parse_job(spank);
  if (policy_.settings.explain_refusals && !is_off())
    on_exit([](int status,
               void* gate) { static_cast<ClientGate*>(gate)->explain_line_at_exit(status); },
            this);
  // A later plugin has not registered its options yet, so the job may have been misread.
  const bool may_be_misread = has_later_plugins();
  decision_postponed_ = may_be_misread || filter_defaults_.has_value();
  if (!decision_postponed_) {
    decide_job();
  } else if (may_be_misread && std::holds_alternative<Refusal>(*parsed_)) {
    reader_->capture_script_early();
  }
  if (needs_hook() || (decision_postponed_ && has_rewrites(policy_))) ParseHook::request_call();
}

void ClientGate::parse_job(spank_t spank) {
  parsed_ = reader_.emplace(command_, words_).read();
  if (may_lack_options(policy_) && reader_->script() &&
      site_options_.add_guessed(spank, *reader_->script())) {
    parsed_ = reader_->read();
  }
  if (std::holds_alternative<NoJob>(*parsed_) || is_off()) return;
  if (const auto names = unset_variables_from_rewrites(policy_, command_); !names.empty()) {
    reader_->forget_variables(names);
    parsed_ = reader_->read();
  }
  if (FilterDefaults defaults(command_); defaults.site_has_filter()) {
    filter_defaults_ = std::move(defaults);
  }
}

// Returns whether the policy now knows of more facts that its Lua reads.
bool ClientGate::finish_loading() {
  return !std::exchange(has_finished_loading_, true) && add_indirect_facts(policy_);
}

CommandJob ClientGate::command_job() {
  const auto gate_state = [this] {
    finish_loading();  // Those facts decide which rules the controller runs.
    return gate_state_in_command();
  };
  const auto& submission = std::get<Submission>(parsed_.value());
  // With a cli_filter, the job is decided again for each component, and only the last hints show.
  const bool is_final = !filter_defaults_ || cursor_.is_last(*parsed_);
  return {policy_,
          reader_.value().invocation(),
          submission,
          site_.value(),
          {.cache = &cache_,
           .report = facts_to_list(policy_, submission),
           .read_export_file = read_export_file,
           .controller_judges = rules_of_controller(policy_, gate_state)},
          is_final ? &fix_time_ : &no_fix_time_};
}

void ClientGate::decide_job() {
  const auto* submission = std::get_if<Submission>(&*parsed_);
  if (submission == nullptr || is_off()) return;
  if (!site_) {
    const auto only_warns = [this, is_check = any_component_has(*submission, "site-check")] {
      finish_loading();
      return !is_check && only_warns_by_can_run(policy_);
    };
    site_ = live_site({.environment = reader_->environment(),
                       .libslurm = RTLD_DEFAULT,
                       .snapshot = policy_.settings.snapshot(),
                       .only_warns = only_warns});
  }
  decision_ = decide_in_command(command_job(), arguments_.on_error);
  // A hint rests on the facts that the Lua reads, and so does keeping secrets out of syslog.
  if (has_failed_lua(*decision_) && finish_loading()) {
    decision_ = decide_in_command(command_job(), arguments_.on_error);
  }
  if (may_log_what_lua_gave(*decision_, policy_, cache_)) finish_loading();
  if (any_component_has(*submission, "export-file")) {
    with_filtered_files_ = with_export_files_filtered(decision_->components);
  }
  const OptionEdits edits(submission->command, submission->components,
                          with_filtered_files_ ? *with_filtered_files_ : decision_->components);
  if (const auto option = edits.irreversible_option()) {
    decision_->faults.push_back({.message = "a rewrite cannot take back " + *option});
  }
  if (decision_->rewrites.empty() || is_sure_to_refuse()) return;
  if (!edits.empty()) edits_ = edits;
  if (cursor_.index() == 0) unset_variables_against_rewrites(*decision_, command_);
}

// A later component may yet get what it lacks from a cli_filter.
bool ClientGate::is_sure_to_refuse() const {
  if (!filter_defaults_ || cursor_.is_last(*parsed_))
    return refuses(*decision_, arguments_.on_error);
  return std::ranges::any_of(decision_->findings, [this](const Finding& finding) {
    return finding.level == Level::reject && finding.component <= cursor_.index();
  });
}

// By the time that Slurm parses options, every plugin has registered its own.
void ClientGate::decide_if_postponed() {
  if (!std::exchange(decision_postponed_, false)) return;
  reader_->mark_input_consumed();
  // Both refer to the submission that is about to be replaced.
  edits_.reset();
  with_filtered_files_.reset();
  decision_.reset();
  if (filter_defaults_ || reader_->has_new_spank_options()) parsed_ = reader_->read();
  decide_job();
}

NextAction ClientGate::on_option(int number, const char* text) noexcept {
  catch_failures([&] {
    if (number == SiteOptions::rules) return print_rules();
    if (number != SiteOptions::check) return site_options_.record_given(number, text);
    // ParseHook shares the callback of --site-check.
    if (hook_.has_swapped_word()) return hook_.inside_getopt_loop();
    if (text != nullptr) return start_rewriting();
    check_only_ = true;
  });
  return next_action_;
}

void ClientGate::start_rewriting() {
  hook_was_called_ = true;
  ParseHook::clear_request();
  if (filter_defaults_) {
    reader_->add_held_options(filter_defaults_->held_options());
    decision_postponed_ = true;
  }
  decide_if_postponed();
  if (edits_) hook_.before_getopt_loop(command_, cursor_.words(), *edits_, cursor_.index());
}

void ClientGate::print_rules() {
  finish_loading();
  Site site = live_site({.environment = process_environment(),
                         .libslurm = RTLD_DEFAULT,
                         .snapshot = policy_.settings.snapshot()});
  print_site_rules(policy_, command_, site);
  next_action_ = NextAction::exit_success;
}

NextAction ClientGate::after_component(spank_t spank) noexcept {
  cursor_.set_end_of_options(optind);
  catch_failures([&] { compare_with_slurm(); });
  if (next_action_ != NextAction::proceed) return next_action_;
  catch_failures([&] {
    export_site_options(spank);
    export_rewrites(spank);
    if (decision_ && may_audit(policy_) && may_have_gate()) send_audit_id(spank, audit_id_);
  });
  if (failure_ || !parsed_ || cursor_.is_last(*parsed_)) {
    next_action_ = report();
  } else if (needs_hook()) {
    if (filter_defaults_) catch_failures([&] { filter_defaults_->finish_component(); });
    catch_failures(command_ == Command::sbatch ? ParseHook::request_call_hidden_from_job
                                               : ParseHook::request_call);
  }
  cursor_.advance();
  return next_action_;
}

// Fails unless Slurm has read this component as the parser did, and has taken its rewrites.
void ClientGate::compare_with_slurm() {
  if (failure_ || !parsed_ || is_off()) return;
  decide_if_postponed();
  failure_ = cursor_.disagreement(*parsed_);
  if (!failure_ && edits_ && !hook_.finish_component()) {
    failure_ = "Slurm did not take the rewrites";
  }
}

void ClientGate::export_site_options(spank_t spank) const {
  if (hook_was_called_) unexport_option(spank, ParseHook::option_name);
  for (const GivenOption& given : site_options_.given().options) unexport_option(spank, given.name);
  if (is_step()) return copy_inherited_values_to_job_control(spank);
  const bool decided = decision_ && !failure_;
  const auto components = decided ? std::span<const Component>(decision_->components)
                                  : std::span(&site_options_.given(), 1);
  if (cursor_.index() == 0) {
    unset_inherited_values();
    export_to_job(site_options_.declared(), components);
  }
  export_to_job_control(spank, site_options_.declared(), components[decided ? cursor_.index() : 0]);
}

void ClientGate::export_rewrites(spank_t spank) const {
  if (!decision_ || failure_ || policy_.settings.mode != Mode::enforce) return;
  const std::size_t index = cursor_.index();
  if (index == 0) export_variables(spank, *decision_, command_);
  if (!may_have_gate()) return;
  mark_job(spank, std::get<Submission>(parsed_.value()).components.at(index),
           decision_->components.at(index));
}

NextAction ClientGate::report() noexcept try {
  has_reported_ = true;
  if (is_step() || is_off()) {
    if (!check_only_) return NextAction::proceed;
    print_output(is_off() ? "The site policy is turned off.\n"
                          : "No site rule applies to a step inside a job.\n");
    return NextAction::exit_success;
  }
  if (failure_) return report_failure();
  const NextAction next =
      report_decision(decision_.value(), std::get<Submission>(parsed_.value()), site_.value());
  report_snapshot_problem();
  if (next == NextAction::proceed && policy_.settings.explain_refusals &&
      start_keeping_stderr_tail()) {
    register_explanation();
  }
  return next;
} catch (const std::exception& error) {
  slurm_error("site policy: cannot report on this job: %s", error.what());
  const bool refused = check_only_ || arguments_.on_error == OnError::reject ||
                       (decision_ && !failure_ && refuses(*decision_, arguments_.on_error));
  return refused ? NextAction::exit_failure : NextAction::proceed;
}

// It is no fault, since the controller has answered in its place.
void ClientGate::report_snapshot_problem() const {
  const auto problem = site_.value().snapshot_problem();
  if (!problem) return;
  const std::string line = printable(*problem) + ", so the controller was asked";
  if (check_only_) {
    print_output("Note: " + line + ".\n");
  } else {
    Syslog().send(Severity::error, line);
  }
}

void ClientGate::before_unloading() noexcept {
  is_unloaded_ = true;
  if (parsed_ && !has_reported_) catch_failures([this] { read_refused_line(); });
}

// It needs the other plugins still loaded, or a line that has an option of theirs would seem wrong.
void ClientGate::read_refused_line() {
  reader_->mark_input_consumed();
  parsed_ = refuse_unknown_names(reader_->has_new_spank_options() ? reader_->read() : *parsed_);
}

void ClientGate::explain_line_at_exit(int status) noexcept try {
  if (status == EXIT_SUCCESS || has_reported_) return;
  if (!is_unloaded_) read_refused_line();
  const auto* refusal = std::get_if<Refusal>(&*parsed_);
  if (refusal == nullptr || failure_) return;
  exit_soon(status);
  print_error(explain_refused_line(*refusal, reader_->invocation(), reader_->named_script()));
} catch (const std::exception&) {
  // Slurm's own message stands alone.
}

// Exit handlers run in reverse order. This one is registered late, so that it runs before Slurm's
// own have unloaded the plugins that a request to the controller needs.
void ClientGate::register_explanation() {
  if (std::exchange(has_registered_explanation_, true)) return;
  on_exit([](int status,
             void* gate) { static_cast<ClientGate*>(gate)->explain_refusal_at_exit(status); },
          this);
}

void ClientGate::explain_refusal_at_exit(int status) noexcept try {
  if (status == EXIT_SUCCESS) return;
  if (srun_inside_job_) return explain_missing_step(errno, status);
  if (decision_) print_error(explain_refusal(stderr_tail(), command_job(), *decision_, status));
} catch (const std::exception&) {
  // Slurm's own message stands alone.
}

// The policy is loaded only now, so that a step that works does not pay for it.
void ClientGate::explain_missing_step(int error, int status) const {
  if (is_unloaded_ || next_action_ != NextAction::proceed) return;
  const Policy policy = load_policy(read_plugin_arguments(plugin_words_).policy, WithTests::no,
                                    WithIndirectFacts::no);
  if (!policy.settings.explain_refusals || policy.settings.mode == Mode::off) return;
  exit_soon(status);
  const bool has_taken_options = cursor_.index() > 0;
  print_error(has_taken_options ? explain_refused_step(words_, error)
                                : explain_refused_step_line(words_));
}

NextAction ClientGate::report_failure() {
  if (std::exchange(failure_reported_, true)) return NextAction::proceed;
  Decision unchecked{.faults = policy_.errors};
  unchecked.faults.push_back({.message = "cannot check this job: " + *failure_});
  Site site = live_site({.libslurm = RTLD_DEFAULT});
  return report_decision(unchecked, Submission{command_, built_for}, site);
}

NextAction ClientGate::report_decision(const Decision& decision, const Submission& submission,
                                       Site& site) {
  if (check_only_ && decision.components.empty()) {
    // A job that could not be checked has only faults to show.
    print_output(render_decision(decision, submission, policy_,
                                 presentation_for(command_, STDOUT_FILENO, arguments_.on_error)));
  } else if (check_only_) {
    print_site_check(command_job(), decision, arguments_.on_error);
  } else {
    print_decision(decision, submission, policy_, arguments_.on_error);
    record_decision(decision, submission, policy_, cache_, site, arguments_.on_error, audit_id_);
  }
  if (refuses(decision, arguments_.on_error)) return NextAction::exit_failure;
  return check_only_ ? NextAction::exit_success : NextAction::proceed;
}

}  // namespace spolicy
