// The parser's input and its possible results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "parser/model/environment.hpp"
#include "parser/model/submission.hpp"

namespace spolicy {

enum class Arity : std::uint8_t { none, optional, required };

// An option that is not in the option table. It belongs to a SPANK plugin (ours included) or to a
// newer Slurm.
struct ExtraOption {
  std::string name;
  Arity arity = Arity::none;
  std::optional<char> letter;
};

struct Invocation {
  Command command = Command::sbatch;
  Release release{};
  std::vector<std::string> argv;  // Includes the program's own name.
  Environment environment;
  std::vector<ExtraOption> extra_options;
  // At a site with a cli_filter: for each component so far, the options that Slurm held just before
  // it parsed the command line. Those that nothing else explains are the filter's defaults.
  std::vector<std::vector<GivenOption>> held_options;
};

// Slurm itself refuses the submission, before it sends any request.
struct Refusal {
  enum class Kind : std::uint8_t {
    other,
    option,    // A word that starts with a dash, and is no option or lacks its value.
    operand,   // A word that is no option, where only options may stand.
    unopened,  // The word that sbatch takes for the script's name.
    value,
    conflict,
    quote,   // A directive that cannot be split into words.
    script,  // The script's first line, its line ends or its encoding.
  };
  std::string reason;
  Kind kind = Kind::other;
  // What is at fault. A word that is no option has no name. The option before it, if any, follows.
  std::vector<GivenOption> blamed;
  // Slurm runs the post-option hook for the components before this one, and then stops.
  std::size_t component = 0;
};

// No new job is asked for: --help, --usage, --version, or a step inside an allocation.
struct NoJob {
  std::string reason;
};
// Slurm may well accept it, but it is past one of the parser's limits or cannot be read.
struct TooHard {
  std::string reason;
};
using ParseResult = std::variant<Submission, Refusal, NoJob, TooHard>;

struct ScriptRequest {
  std::optional<std::string> operand;  // The script's path. Absent for standard input.
  std::optional<std::string> chdir;    // The typed --chdir, where sbatch also looks for it.
};
using ScriptText = std::variant<std::string, Refusal, TooHard>;
// Called at most once, and only where sbatch itself would read a script.
using ScriptReader = std::function<ScriptText(const ScriptRequest&)>;

// Why parsing ends without a Submission.
using StopReason = std::variant<Refusal, NoJob, TooHard>;
// Empty if parsing goes on.
using MaybeStop = std::optional<StopReason>;

}  // namespace spolicy
