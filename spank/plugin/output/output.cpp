#include "spank/plugin/output/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "spank/host/system/built_for.hpp"
#include "spank/host/system/process.hpp"
#include "spank/plugin/command/memory_file.hpp"
#include "spank/policy/evaluate/match.hpp"
#include "spank/policy/messages/messages.hpp"

namespace spolicy {
namespace {

void write_without_sigpipe(int descriptor, std::string_view text) noexcept {
  if (text.empty()) return;
  sigset_t broken_pipe;
  sigset_t before;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  if (!write_all(descriptor, text)) {
    const timespec at_once{};
    sigtimedwait(&broken_pipe, nullptr, &at_once);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

// Whether standard output and standard error are one pipe or file, as when a tool reads both.
bool outputs_are_merged() {
  struct stat output {};
  struct stat errors {};
  return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
         !S_ISCHR(errors.st_mode) && output.st_dev == errors.st_dev &&
         output.st_ino == errors.st_ino;
}

}  // namespace

bool wants_notices(const Submission& submission, const Policy& policy) {
  if (policy.settings.notices != Notices::automatic) {
    return policy.settings.notices == Notices::always;
  }
  return !any_component_has(submission, "quiet") && !outputs_are_merged();
}

void print_output(std::string_view text) noexcept { write_without_sigpipe(STDOUT_FILENO, text); }

void print_error(std::string_view text) noexcept { write_without_sigpipe(STDERR_FILENO, text); }

void print_decision(const Decision& decision, const Submission& submission, const Policy& policy,
                    OnError on_error) {
  if (decision.findings.empty() && decision.faults.empty()) return;
  Presentation presentation = presentation_for(submission.command, STDERR_FILENO, on_error);
  presentation.notices = wants_notices(submission, policy);
  print_error(render_decision(decision, submission, policy, presentation));
}

void print_site_rules(const Policy& policy, Command command, Site& site) {
  const Submission bare{.command = command, .release = built_for, .components = {{}}};
  const Invocation none{};
  const CommandJob optionless{policy, none, bare, site};
  JobFacts facts(optionless, bare);
  Job job = facts.of(0, bare.components.front());
  const auto meets = [&](const auto& condition) {
    return is_true(
        job.evaluation.resolve([&] { return holds(job, condition, MatchMode::condition); }));
  };
  const auto matching_name = [&](const Entry& entry) {
    return meets(entry) ? matching_part(job, entry) : std::nullopt;
  };
  constexpr std::size_t usual_width = 80;
  print_output(describe_policy(policy, terminal_width(STDOUT_FILENO).value_or(usual_width),
                               {matching_name, meets}));
}

Presentation presentation_for(Command command, int descriptor, OnError on_error) {
  return {to_text(command), on_error, true, wants_colour(descriptor), terminal_width(descriptor)};
}

bool any_component_has(const Submission& submission, std::string_view option) {
  return std::any_of(submission.components.begin(), submission.components.end(),
                     [option](const Component& each) { return each.find(option) != nullptr; });
}

}  // namespace spolicy
