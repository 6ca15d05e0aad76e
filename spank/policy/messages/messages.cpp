#include "spank/policy/messages/messages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/can_run.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/policy/messages/excerpt.hpp"
#include "spank/policy/messages/wrap.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

Highlight highlight_of(Level level) {
  if (level == Level::reject) return Highlight::error;
  return level == Level::warn ? Highlight::warning : Highlight::note;
}

std::string labelled(const Presentation& presentation, Highlight highlight, std::string_view text) {
  const std::string_view label = highlight == Highlight::error     ? "error:"
                                 : highlight == Highlight::warning ? "warning:"
                                                                   : "note:";
  if (!presentation.program.empty()) {
    return fmt::format(
        "{}: {} {}\n", printable(presentation.program),
        highlighted(label, highlight, presentation.colour),
        wrapped(text, presentation.program.size() + label.size() + 3, 4, presentation.width));
  }
  return highlight == Highlight::error ? fmt::format("{}\n", text)
                                       : fmt::format("{} {}\n", label, text);
}

std::string hint_line(std::string_view hint, std::optional<std::size_t> width = {}) {
  constexpr std::string_view label = "  hint: ";
  if (hint.empty()) return "";
  return fmt::format("{}{}\n", label, wrapped(printable(hint), label.size(), label.size(), width));
}

std::string render_finding(const Finding& finding, const Submission& submission,
                           const Presentation& presentation) {
  const Highlight highlight = highlight_of(finding.level);
  const std::string place =
      submission.components.size() > 1 ? fmt::format("component {}: ", finding.component) : "";
  const std::string rule = finding.rule.empty() ? "" : fmt::format(" [{}]", finding.rule);
  std::string text = labelled(presentation, highlight, printable(place + finding.message + rule));
  if (finding.origin)
    text +=
        excerpt(*finding.origin, submission, {highlight, presentation.colour, presentation.width});
  return text + hint_line(finding.hint, presentation.width);
}

// Leaves out those of a rule that refuses the job, since its finding tells of them.
std::vector<const Diagnostic*> faults_to_show(const Decision& decision) {
  std::vector<const Diagnostic*> faults;
  for (const Diagnostic& fault : decision.faults) {
    const auto tells_of_it = [&fault](const Finding& finding) {
      return finding.level == Level::reject && finding.rule == fault.rule;
    };
    if (std::ranges::none_of(decision.findings, tells_of_it)) faults.push_back(&fault);
  }
  return faults;
}

// Only the first fault is shown. The user cannot fix them, and the administrator has all in syslog.
std::string render_faults(const Decision& decision, const Presentation& presentation) {
  const auto faults = faults_to_show(decision);
  if (faults.empty()) return "";
  std::string cause = printable(to_text(*faults.front()));
  if (faults.size() > 1) cause += fmt::format(" (and {} more)", faults.size() - 1);
  if (refuses_for_faults(decision, presentation.on_error)) {
    return labelled(presentation, Highlight::error, "site policy cannot be applied: " + cause) +
           hint_line("Tell the cluster's administrators.");
  }
  return labelled(presentation, Highlight::warning, "site policy is not fully applied: " + cause);
}

// Slurm's own phrase for a failed submission, since workflow tools search the output for it.
std::string_view failure_phrase(const Submission& submission, const Presentation& presentation) {
  if (presentation.program.empty()) return "";
  if (submission.command == Command::sbatch) return "Batch job submission failed: ";
  return submission.command == Command::salloc ? "Job submit/allocate failed: "
                                               : "Unable to allocate resources: ";
}

std::string summary_line(const Decision& decision, const Submission& submission,
                         const Policy& policy, const Presentation& presentation) {
  auto problems = std::ranges::count(decision.findings, Level::reject, &Finding::level);
  if (refuses_for_faults(decision, presentation.on_error) && !faults_to_show(decision).empty())
    ++problems;
  std::string text = fmt::format("{}{} with site policy.", failure_phrase(submission, presentation),
                                 count_of(problems, "problem"));
  if (const auto& url = policy.settings.help_url) text += " See " + printable(*url);
  return labelled(presentation, Highlight::error, text);
}

}  // namespace

std::string render_problems(const Decision& decision, const Submission& submission,
                            const Presentation& presentation) {
  std::string text = render_faults(decision, presentation);
  for (const Finding& finding : decision.findings) {
    const bool shown =
        finding.level == Level::reject || (finding.level != Level::audit && presentation.notices);
    if (shown) text += render_finding(finding, submission, presentation);
  }
  return text;
}

// A command with a control character in it cannot be both printed safely and pasted.
std::string render_corrected_command(const Decision& decision, const Presentation& presentation) {
  constexpr std::size_t longest = 4096;
  List words;
  for (const std::string& word : decision.corrected_command) {
    const std::size_t value = word.starts_with("--") ? word.find('=') : std::string::npos;
    const bool has_plain_name =
        value != std::string::npos && shell_quoted(word.substr(0, value)).size() == value;
    words.push_back(has_plain_name ? long_form(word.substr(2, value - 2), word.substr(value + 1))
                                   : shell_quoted(word));
  }
  const std::string line = join(words, " ");
  const bool has_fault = refuses_for_faults(decision, presentation.on_error);
  if (line.empty() || has_fault || line.size() > longest || printable(line) != line) return "";
  return labelled(presentation, Highlight::note, "this command meets the site's rules:") + "  " +
         line + "\n";
}

std::string render_decision(const Decision& decision, const Submission& submission,
                            const Policy& policy, const Presentation& presentation) {
  const bool refused = refuses(decision, presentation.on_error);
  if (!refused && !presentation.notices) return "";
  std::string problems = render_problems(decision, submission, presentation);
  if (!refused) return problems;
  return problems + summary_line(decision, submission, policy, presentation) +
         render_corrected_command(decision, presentation);
}

std::string render_cause(const Cause& cause, std::size_t component, const Submission& submission,
                         const Presentation& presentation) {
  return render_finding({{}, Level::note, component, cause.message, cause.hint, cause.origin},
                        submission, presentation);
}

std::string render_refused_line(const RefusedLine& refused, const Presentation& presentation) {
  std::string text = labelled(presentation, Highlight::note, printable(refused.message));
  for (const Origin& origin : refused.origins)
    text +=
        excerpt(origin, refused.typed, {Highlight::note, presentation.colour, presentation.width});
  return text + hint_line(refused.hint, presentation.width);
}

std::string render_diagnostic(const Diagnostic& diagnostic, std::string_view severity,
                              bool colour) {
  const Highlight highlight = severity == "error" ? Highlight::error : Highlight::warning;
  std::string text = printable(to_text(Diagnostic{.where = diagnostic.where}));
  text += highlighted(fmt::format("{}:", severity), highlight, colour);
  text +=
      " " + printable(to_text(Diagnostic{.message = diagnostic.message, .rule = diagnostic.rule}));
  return text + "\n" + excerpt(diagnostic.where, {highlight, colour}) + hint_line(diagnostic.hint);
}

}  // namespace spolicy
