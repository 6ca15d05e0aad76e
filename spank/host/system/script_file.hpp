// Finds and reads a batch script as sbatch does.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "parser/model/environment.hpp"
#include "parser/read.hpp"

namespace spolicy {

struct ScriptFile {
  std::optional<std::string> path;  // The name that sbatch opens. None: standard input.
  // Whether sbatch can read the same bytes after us. Reading a pipe or a terminal consumes the
  // bytes, so the caller must then pass them on to sbatch.
  bool regular = false;
};

// Looks in the working directory (or --chdir) and then along PATH. It opens nothing.
ScriptFile find_script(const ScriptRequest& request, const Environment& environment);

struct ScriptBytes {
  std::string bytes;                  // Everything that was read, even when there is a problem.
  bool complete = false;              // The end of the file was reached.
  std::optional<ScriptText> problem;  // A Refusal or a TooHard.

  ScriptText text() && { return problem ? *std::move(problem) : ScriptText(std::move(bytes)); }
};

// Stops after max_script_bytes. Like sbatch, it treats a failed read as the end of the file.
ScriptBytes read_to_end(int descriptor);
// The same. If standard input is a regular file, its offset is restored.
ScriptBytes read_script_bytes(const ScriptFile& file);

// Finds and reads the script, for a caller that has no sbatch to pass the bytes on to.
ScriptText read_script_file(const ScriptRequest& request, const Environment& environment);

}  // namespace spolicy
