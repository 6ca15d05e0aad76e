// --site-check.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/plugin/output/output.hpp"
#include "spank/policy/facts/cluster_facts.hpp"
#include "spank/policy/fixes/add_fixes.hpp"
#include "spank/policy/messages/hints.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/messages/wrap.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

constexpr std::size_t label_width = 12;

std::string labelled_row(std::string_view label, std::string_view text,
                         const Presentation& presentation) {
  constexpr std::size_t longest = 1000;
  return fmt::format(
      "{:<{}}{}\n", label, label_width,
      wrapped(printable(shortened(text, longest)), label_width, label_width, presentation.width));
}

// "2 nodes, 8 CPUs, 16G per node, 4 GPUs, 02:00:00, partition gpu". The numbers are for the first
// partition, and the low end of a range of nodes.
std::string job_in_one_line(Job& whole) {
  const JobVariant first{std::optional<std::string>(
      Cursor{whole.current.text("partition").value_or("")}.take_field(","))};
  Job job(whole.evaluation, whole.index, whole.current,
          first.partition == "" ? whole.variant : first);
  const auto counted_fact = [&job](std::string_view name, std::string_view noun) {
    const auto count = known_value(job, name);
    return count ? count_of(std::get<Count>(*count), noun) : fmt::format("{}s not known", noun);
  };
  const auto memory = known_value(job, "mem");
  const auto time = known_value(job, "time");
  const auto partition = known_value(whole, "partition");
  const auto range = parse_node_range(whole.current.text("nodes").value_or(""));
  const List parts{
      counted_fact("nodes", "node") +
          (range && range->least != range->most ? fmt::format(" (up to {})", range->most) : ""),
      counted_fact("cpus", "CPU"),
      !memory                                    ? "default memory"
      : memory == Value(Mebibytes::everything()) ? "all memory"
                                                 : to_text(*memory) + " per node",
      counted_fact("gpus", "GPU"),
      !time                                  ? "default time"
      : time == Value(Minutes::everything()) ? "no time limit"
                                             : to_text(*time),
      partition ? "partition " + to_text(*partition) : "default partition"};
  return join(parts, ", ");
}

std::string changes_in_words(const Decision& decision, std::size_t component,
                             const Presentation& presentation) {
  std::string text;
  for (const Rewrite& rewrite : decision.rewrites) {
    if (rewrite.component != component || !rewrite.applied) continue;
    const std::string value = rewrite.value ? "=" + shell_quoted(*rewrite.value) : "";
    const std::string change = (rewrite.change == Change::unset ? "drops " : "sets ") +
                               shown_target(rewrite.option) + value;
    text += labelled_row(text.empty() ? "The site:" : "",
                         fmt::format("{} [{}]", change, rewrite.rule), presentation);
  }
  return text;
}

std::string unjudged_in_words(const Decision& decision, const Policy& policy,
                              const Presentation& presentation) {
  List names;
  for (std::size_t index = 0; index < decision.outcomes.size(); ++index) {
    const Outcome outcome = decision.outcomes[index];
    if (outcome != Outcome::unjudged && outcome != Outcome::left_to_controller) continue;
    if (policy.rules[index].kind == Rule::Kind::exemption) continue;  // It may be another user's.
    names.push_back(policy.rules[index].name +
                    (outcome == Outcome::unjudged ? "" : " (left to the controller)"));
  }
  return names.empty() ? "" : labelled_row("Not judged:", join(names, ", "), presentation);
}

}  // namespace

void print_site_check(const CommandJob& checked, const Decision& decision, OnError on_error) {
  const Submission& submission = checked.submission;
  const Presentation presentation = presentation_for(submission.command, STDOUT_FILENO, on_error);
  JobFacts facts(checked, submission);
  std::string problems = render_problems(decision, submission, presentation);
  std::string rows;
  bool is_blocked = false;
  for (std::size_t index = 0; index < decision.components.size(); ++index) {
    Job job = facts.of(index, decision.components[index]);
    if (decision.components.size() > 1) rows += fmt::format("Component {}\n", index);
    rows += changes_in_words(decision, index, presentation);
    rows += labelled_row("The job:", job_in_one_line(job), presentation);
    auto can_run = known_value(job, "can_run");
    if (can_run == Value(false) && checked.site.recheck_cluster()) {
      job.evaluation.fit_results.reset();
      can_run = known_value(job, "can_run");
    }
    rows += labelled_row("Can run:",
                         !can_run            ? "not known here"
                         : is_there(can_run) ? "yes"
                                             : "no",
                         presentation);
    if (!can_run || is_there(can_run)) continue;
    is_blocked = true;
    auto cause = explain_can_run(job);
    if (cause && std::ranges::count(decision.findings, cause->message, &Finding::message) == 0) {
      add_hint(*cause, index, checked, decision);
      problems += render_cause(*cause, index, submission, presentation);
    }
  }
  const bool is_accepted = !refuses(decision, presentation.on_error);
  const std::string verdict = is_blocked && is_accepted
                                  ? "accept, but the job cannot run on this cluster."
                                  : describe_verdict(decision, presentation.on_error);
  std::string text = wrapped("Verdict: " + verdict, 0, 2, presentation.width) + "\n\n";
  if (!problems.empty()) text += problems + "\n";
  text += rows + unjudged_in_words(decision, checked.policy, presentation);
  const std::string command = render_corrected_command(decision, presentation);
  if (!command.empty()) text += "\n" + command;
  if (any_component_has(submission, "verbose"))
    text += "\n" + list_details(decision, submission, checked.policy);
  print_output(text);
}

}  // namespace spolicy
