// What a user asked of sbatch, salloc or srun, and where each part of it was typed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/release.hpp"

namespace spolicy {

// The kind of directive: #SBATCH (or #SLURM), #PBS or #BSUB.
enum class Dialect : std::uint8_t { sbatch, pbs, bsub };

// Where an option was given.
struct Origin {
  enum class Kind : std::uint8_t {
    command_line,
    directive,
    environment,
    cli_filter,
    policy,
    job_description
  };
  Kind kind = Kind::command_line;
  // The position of the option and its value: in bytes of the script for a directive, and in words
  // of argv for the command line. The line itself is not stored, because a copy for each option
  // would make memory grow faster than the input.
  std::size_t start = 0;
  std::size_t length = 0;
  std::size_t line = 0;  // A directive's line number, from 1.
  std::string name;      // The variable, the cli_filter's file, or the rule that set the option.
  Dialect dialect = Dialect::sbatch;
  // The option was typed after a later ':' of the command line. sbatch applies it to this component
  // too, but its checks treat it like an option from the environment.
  bool from_later_group = false;
};

// One option, under its long name without dashes: "time", "site-project", "container-image".
struct GivenOption {
  std::string name;
  std::optional<std::string> text;
  Origin origin;
};

// One component of a heterogeneous job, or the whole of an ordinary one.
struct Component {
  // The options that take effect, each once, in the order that Slurm last set them.
  std::vector<GivenOption> options;
  // Every time that an option was given for this component, overridden or not, in the order that
  // Slurm reads them. Options inherited from an earlier component are not here.
  std::vector<GivenOption> occurrences;
  // The variables of the job's environment that a policy has set, or with no value dropped.
  std::map<std::string, std::optional<std::string>, std::less<>> variables;

  [[nodiscard]] const GivenOption* find(std::string_view name) const;
  // The option's text, if it is there and has one.
  [[nodiscard]] std::optional<std::string_view> text(std::string_view name) const;
  void set(GivenOption given);
  // Returns whether the option was set.
  bool erase(std::string_view name);
};

struct Script {
  std::string name;  // As typed, or "stdin".
  std::string text;
};

struct Submission {
  Command command = Command::sbatch;
  Release release{};
  std::vector<std::string> argv;
  // Where the operands start in argv: the script, or the first component's program.
  std::optional<std::size_t> first_operand;
  std::optional<Script> script;  // Absent for --wrap, salloc and srun.
  std::vector<std::string> script_args;
  std::vector<Component> components;
  // True for a job that was read from the controller's job description. The command has then
  // already counted tasks from sockets, cores and threads, wherever it does so.
  bool tasks_counted = false;
  std::optional<std::string>
      default_name;           // The name that the command gave a job whose operands are not known.
  bool has_hostfile = false;  // SLURM_HOSTFILE lists the nodes, unless an option does.
};

// "job.sh:3", "command line", "$SBATCH_QOS", "cli_filter (~/.slurm/defaults)", "rule NAME" or
// "job description".
std::string to_text(const Origin& origin, const Submission& submission);

}  // namespace spolicy
