// What reading a submission takes for any of the commands.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "parser/options/settings.hpp"
#include "parser/options/words.hpp"

namespace spolicy {

// The options between two ':' words of the command line.
struct Group {
  ParsedWords parsed;
  std::span<const Word> operands;  // The words after them.
};

struct Reader {
  explicit Reader(const Invocation& invocation);

  // The groups of a command line. The last is the first with an error or without a ':' after it.
  [[nodiscard]] std::vector<Group> groups_of(std::span<const Word> words) const;
  // After a component's directives: the environment, and then the command line.
  MaybeHalt set_options(const ParsedWords& command_line);
  // Runs Slurm's checks, and adds the component to the submission.
  MaybeHalt verify_component();
  // The submission, unless reading halted.
  ParseResult finish(MaybeHalt halt);

  Environment environment;
  std::vector<Spelling> spellings;
  std::vector<Word> arguments;  // argv, less the program's own name.
  Settings settings;
  Submission submission;
};

MaybeHalt read_sbatch(Reader& reader, const ScriptReader& read_script);

}  // namespace spolicy
