#include "spank/plugin/client_gate.hpp"

#include <getopt.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "spank/host/system/built_for.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/plugin/process.hpp"
#include "spank/plugin/site_variables.hpp"
#include "spank/policy/messages/messages.hpp"

namespace spolicy {
namespace {

bool may_lack_options(const Policy& policy) {
  return !policy.complete || std::any_of(policy.errors.begin(), policy.errors.end(),
                                         [](const Diagnostic& each) { return each.rule.empty(); });
}

bool has_rewrites(const Policy& policy) {
  return std::any_of(policy.rules.begin(), policy.rules.end(),
                     [](const Rule& rule) { return rule.kind == Rule::Kind::rewrite; });
}

}  // namespace

ClientGate::ClientGate(Command command, std::span<char*> words) noexcept
    : words_(words),
      command_(command),
      inside_job_step_(command == Command::srun && std::getenv("SLURM_JOB_ID") != nullptr),
      cursor_(command, words) {}

template <class Work>
void ClientGate::guarded(Work work) noexcept try {
  work();
} catch (const std::bad_alloc&) {
  failure_ = "out of memory";  // Short enough to need none.
} catch (const std::exception& error) {
  failure_ = error.what();
}

bool ClientGate::is_step() const {
  return inside_job_step_ ||
         (command_ == Command::srun && reading_ && std::holds_alternative<NoJob>(*reading_));
}

void ClientGate::before_options(spank_t spank, std::span<char* const> arguments,
                                spank_opt_cb_f callback) noexcept {
  if (inside_job_step_ && !may_need_site_options(words_)) return;
  guarded([&] { start(spank, arguments, callback); });
}

void ClientGate::start(spank_t spank, std::span<char* const> arguments, spank_opt_cb_f callback) {
  arguments_ = read_plugin_arguments(arguments);
  forget_inherited_options();
  site_options_.register_built_in(spank, callback);
  policy_ = load_policy(arguments_.policy);
  policy_.errors.insert(policy_.errors.begin(), arguments_.errors.begin(), arguments_.errors.end());
  for (const SiteOption& option : policy_.options) site_options_.add(spank, option);
  if (may_lack_options(policy_)) site_options_.guess_from_words(spank, words_);
  // sbatch would wait for a script before it called back.
  if (asks_for_rules(words_)) print_rules();
  if (inside_job_step_ || (is_off() && !may_lack_options(policy_))) return;

  read(spank);
  if (!has_later_plugins()) {
    settle();
    if (edits_) ParseHook::arm();
    return;
  }
  if (std::holds_alternative<Refusal>(*reading_)) reader_->read_ahead();
  if (has_rewrites(policy_)) ParseHook::arm();
}

void ClientGate::read(spank_t spank) {
  reading_ = reader_.emplace(command_, words_).read();
  if (may_lack_options(policy_) && reader_->script() &&
      site_options_.guess_from_directives(spank, *reader_->script())) {
    reading_ = reader_->read();
  }
}

void ClientGate::settle() {
  if (!reading_ || std::exchange(settled_, true) || is_off()) return;
  const auto* submission = std::get_if<Submission>(&*reading_);
  if (submission == nullptr) return;
  judgement_.emplace(policy_, *submission, reader_->environment(), arguments_.on_error).judge();
  const OptionEdits edits(submission->components, judgement_->decision().components);
  if (const auto kept = edits.left_in_place()) {
    judgement_->add_fault({.message = "a rewrite cannot take back " + *kept});
  }
  if (!edits.empty() && !judgement_->refuses()) edits_ = edits;
}

void ClientGate::on_option(int number, const char* text) noexcept {
  guarded([&] {
    if (number == SiteOptions::rules) print_rules();
    if (number != SiteOptions::check) return site_options_.note_given(number, text);
    if (hook_.awaits_word()) return hook_.resume();
    if (text != nullptr) return enter_hook();
    check_only_ = true;
  });
}

void ClientGate::enter_hook() {
  hooked_ = true;
  ParseHook::disarm();
  catch_up();
  if (edits_) hook_.enter(command_, cursor_.words(), *edits_, cursor_.index());
}

// Where a later plugin has put the decision off until its options are registered.
void ClientGate::catch_up() {
  if (!reading_ || settled_) return;
  reader_->close_input();
  if (reader_->options_have_grown()) reading_ = reader_->read();
  settle();
}

void ClientGate::print_rules() const {
  print_output(describe_policy(policy_));
  std::exit(EXIT_SUCCESS);
}

void ClientGate::after_component(spank_t spank) noexcept {
  cursor_.finish(optind);
  guarded([&] { check_progress(); });
  guarded([&] { export_site_options(spank); });
  // Until the last component, Slurm may still refuse the line in its own words.
  if (failure_ || !reading_ || cursor_.is_last(*reading_)) {
    conclude();
  } else if (edits_) {
    guarded(command_ == Command::sbatch ? ParseHook::arm_unseen_by_sbatch : ParseHook::arm);
  }
  cursor_.advance();
}

void ClientGate::check_progress() {
  if (failure_ || !reading_ || is_off()) return;
  catch_up();
  failure_ = cursor_.disagreement(*reading_);
  if (!failure_ && edits_ && !hook_.take_applied()) failure_ = "Slurm did not take the rewrites";
}

void ClientGate::export_site_options(spank_t spank) const {
  if (hooked_) withdraw_option(spank, ParseHook::option_name);
  for (const GivenOption& given : site_options_.given().options) withdraw_option(spank, given.name);
  if (is_step()) return pass_on_to_job_control(spank);
  const bool decided = judgement_ && !failure_;
  const auto components = decided ? std::span<const Component>(judgement_->decision().components)
                                  : std::span(&site_options_.given(), 1);
  if (cursor_.index() == 0) {
    forget_inherited_values();
    export_to_job(site_options_.declared(), components);
  }
  export_to_job_control(spank, site_options_.declared(), components[decided ? cursor_.index() : 0]);
}

void ClientGate::conclude() noexcept try {
  if (is_step() || is_off()) {
    if (!check_only_) return;
    print_output(is_off() ? "The site policy is turned off.\n"
                          : "No site rule applies to a step inside a job.\n");
    std::exit(EXIT_SUCCESS);
  }
  if (failure_) {
    if (std::exchange(failure_told_, true)) return;
    const Submission unread{command_, built_for};
    Judgement judgement(policy_, unread, {}, arguments_.on_error);
    judgement.give_up({.message = "cannot check this job: " + *failure_});
    check_only_ ? judgement.explain() : judgement.deliver();
  } else {
    check_only_ ? judgement_->explain() : judgement_->deliver();
  }
} catch (const std::exception& error) {
  const bool refused = check_only_ || arguments_.on_error == OnError::reject ||
                       (judgement_ && !failure_ && judgement_->refuses());
  slurm_error("site policy: cannot report on this job: %s", error.what());
  if (refused) exit_as_slurm_errors_do();
}

}  // namespace spolicy
