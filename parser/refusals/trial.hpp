// Tries a change to what the user typed, by parsing the whole submission again.
#pragma once

#include <optional>
#include <string>

#include "parser/model/parse_result.hpp"

namespace spolicy {

struct TextEdit {
  Origin place;
  // Bytes of the script, one word of the command line, or a variable's value. None removes it.
  std::optional<std::string> text;
};

// What a trial asks of the submitting host.
struct TrialHost {
  ScriptReader read_script;  // For an edit after which sbatch would read another script.
  ParseResult (*look_up_names)(ParseResult) = [](ParseResult reading) { return reading; };
};

struct TrialResult {
  bool mends = false;
  std::optional<Refusal> next;  // Another mistake, which Slurm would come to next.
};

TrialResult try_edit(const TextEdit& edit, const Refusal& refusal, Invocation invocation,
                     std::optional<Script> script, const TrialHost& host);

}  // namespace spolicy
