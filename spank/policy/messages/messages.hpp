// What users and administrators read. All of it is valid UTF-8 without control characters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "parser/refusals/refused_line.hpp"
#include "spank/policy/messages/private_parts.hpp"
#include "spank/policy/model/decision.hpp"

namespace spolicy {

struct Presentation {
  // "sbatch" starts each message with "sbatch: error: ". It is empty in the controller, because the
  // commands add that label to the controller's messages themselves.
  std::string_view program;
  OnError on_error = OnError::allow;
  // Whether an accepted job is told of warnings, notes and faults.
  bool notices = true;
  bool colour = false;
  // Of the terminal. Tools search for whole lines, so other output is not wrapped.
  std::optional<std::size_t> width;
};

// All that a gate prints: whole lines, or nothing. A refusal ends with a line that sums it up, and
// then any corrected command.
// For a fault before any decision, pass a Decision that holds only that fault.
std::string render_decision(const Decision& decision, const Submission& submission,
                            const Policy& policy, const Presentation& presentation);

// Two of its parts.
std::string render_problems(const Decision& decision, const Submission& submission,
                            const Presentation& presentation);
std::string render_corrected_command(const Decision& decision, const Presentation& presentation);

// The note that follows Slurm's own refusal of a component.
std::string render_cause(const Cause& cause, std::size_t component, const Submission& submission,
                         const Presentation& presentation);

std::string render_refused_line(const RefusedLine& refused, const Presentation& presentation);

// With the policy's line underlined. `severity` is "error" or "warning".
std::string render_diagnostic(const Diagnostic& diagnostic, std::string_view severity, bool colour);

// For --site-rules. It names no user but the reader, and shows only their exemptions.
std::string describe_policy(const Policy& policy, std::size_t width = 80,
                            const RuleReader& reader = {});

// "reject", "accept", or a sentence if some rules could not be judged.
std::string describe_verdict(const Decision& decision, OnError on_error);
// A user is shown only the exemptions that their job has.
enum class Exemptions : std::uint8_t { of_job, all };
// The options, the facts and each rule's outcome. It needs a Decision that lists its facts.
std::string list_details(const Decision& decision, const Submission& submission,
                         const Policy& policy, Exemptions shown = Exemptions::of_job);
// For `spolicy explain`: those details, then the messages and the verdict.
std::string explain_decision(const Decision& decision, const Submission& submission,
                             const Policy& policy, const Presentation& presentation);

}  // namespace spolicy
