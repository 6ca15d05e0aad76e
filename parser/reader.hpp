// The state and the steps that sbatch, salloc and srun share. Private to read.cpp and
// read_sbatch.cpp.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "parser/options/getopt.hpp"
#include "parser/options/option_store.hpp"

namespace spolicy {

// The options between two ':' words of the command line.
struct OptionGroup {
  ParsedWords parsed;
  std::span<const Word> operands;  // The words after them.
};

struct Reader {
  explicit Reader(const Invocation& invocation);

  // Splits a command line at its ':' words. It stops after the first group that has an error.
  [[nodiscard]] std::vector<OptionGroup> groups_of(std::span<const Word> words) const;
  // Sets options from the environment, a cli_filter and the command line. Call it after the
  // directives.
  MaybeStop set_options(const ParsedWords& command_line);
  // Runs Slurm's checks, and adds the component to the submission.
  MaybeStop check_and_add_component();
  // Runs Slurm's last checks. Returns the submission, or the reason why there is none.
  ParseResult finish(MaybeStop stop);

  Environment environment;
  std::vector<GetoptEntry> getopt_table;
  std::vector<Word> arguments;  // argv without the program's own name.
  std::span<const std::vector<GivenOption>> held_options;
  OptionStore store;
  Submission submission;
};

MaybeStop read_sbatch(Reader& reader, const ScriptReader& read_script);

}  // namespace spolicy
