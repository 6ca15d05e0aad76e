// What the parser is given, and what it can answer.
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

// An option that the table lacks: a SPANK plugin's, ours included, or one of a newer Slurm.
struct ExtraOption {
  std::string name;
  Arity arity = Arity::none;
  std::optional<char> letter;
};

struct Invocation {
  Command command = Command::sbatch;
  Release release{};
  std::vector<std::string> argv;  // With the program's own name.
  Environment environment;
  std::vector<ExtraOption> extra_options;
};

// Slurm itself refuses the line, before it sends any request.
struct Refusal {
  std::string reason;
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
  std::optional<std::string> operand;  // None: standard input.
  std::optional<std::string> chdir;    // --chdir on the command line, which sbatch searches.
};
using ScriptText = std::variant<std::string, Refusal, TooHard>;
// Called at most once, and only where sbatch itself would read a script.
using ScriptReader = std::function<ScriptText(const ScriptRequest&)>;

using Halt = std::variant<Refusal, NoJob, TooHard>;
// Nothing: reading goes on.
using MaybeHalt = std::optional<Halt>;

}  // namespace spolicy
