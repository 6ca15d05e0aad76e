#include "spank/plugin/judgement.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "spank/host/audit/audit.hpp"
#include "spank/host/live_site.hpp"
#include "spank/host/system/process.hpp"
#include "spank/plugin/process.hpp"
#include "spank/policy/messages/messages.hpp"

namespace spolicy {
namespace {

bool any_component_has(const Submission& submission, std::string_view option) {
  return std::any_of(submission.components.begin(), submission.components.end(),
                     [option](const Component& each) { return each.find(option) != nullptr; });
}

}  // namespace

Judgement::Judgement(const Policy& policy, const Submission& submission, Environment environment,
                     OnError on_error)
    : policy_(policy),
      submission_(submission),
      on_error_(on_error),
      site_(make_live_site({.environment = std::move(environment), .libslurm = RTLD_DEFAULT})) {}

void Judgement::judge() {
  DecideOptions gate;
  if (may_audit(policy_)) gate.report = FactReport::without_lookups;
  if (any_component_has(submission_, "site-check")) gate.report = FactReport::all;
  decision_ = decide(policy_, submission_, *site_, gate);
}

void Judgement::give_up(Diagnostic fault) {
  decision_ = {.faults = policy_.errors};
  add_fault(std::move(fault));
}

bool Judgement::wants_notices() const {
  if (policy_.settings.notices != Notices::automatic) {
    return policy_.settings.notices == Notices::always;
  }
  return !any_component_has(submission_, "quiet") && !outputs_are_merged();
}

void Judgement::deliver() {
  if (!decision_.findings.empty() || !decision_.faults.empty()) {
    print_error(render_decision(
        decision_, submission_, policy_,
        {to_text(submission_.command), on_error_, wants_notices(), wants_colour(STDERR_FILENO)}));
  }
  record_decision(decision_, submission_, policy_, *site_, on_error_);
  if (refuses()) exit_as_slurm_errors_do();
}

void Judgement::explain() const {
  const bool judged = !decision_.components.empty();
  const Presentation presentation{to_text(submission_.command), on_error_, true,
                                  wants_colour(STDOUT_FILENO)};
  print_output(
      (judged ? explain_decision : render_decision)(decision_, submission_, policy_, presentation));
  if (refuses()) exit_as_slurm_errors_do();
  std::exit(EXIT_SUCCESS);
}

}  // namespace spolicy
