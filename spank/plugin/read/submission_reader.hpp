// Runs the parser on this process's command line, environment and script.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "parser/read.hpp"

namespace spolicy {

class SubmissionReader {
 public:
  SubmissionReader(Command command, std::span<char* const> words);

  // Uses the SPANK options that are registered by now. Later calls reuse the script's text.
  ParseResult read();
  // For a command line that the parser refused, perhaps for an option that a later plugin has yet
  // to register. Captures the script now, before sbatch consumes it.
  void capture_script_early();
  // Call it once sbatch has read its script. After that, only a regular file can be read again.
  void mark_input_consumed() { input_consumed_ = true; }
  // These two change what the next read() finds.
  void forget_variables(std::span<const std::string> names);
  void add_held_options(std::vector<GivenOption> of_next_component);

  [[nodiscard]] bool has_new_spank_options() const;
  [[nodiscard]] std::optional<std::string_view> script() const;
  [[nodiscard]] const Invocation& invocation() const { return invocation_; }
  [[nodiscard]] std::optional<Script> named_script() const;
  [[nodiscard]] const Environment& environment() const { return invocation_.environment; }

 private:
  ParseResult read_with(std::vector<ExtraOption> extra_options);
  ScriptText script_for(const ScriptRequest& request);

  std::span<char* const> words_;
  Invocation invocation_;
  std::size_t spank_option_count_ = 0;
  std::optional<std::string> operand_;
  std::optional<ScriptText> script_;
  bool input_consumed_ = false;
};

}  // namespace spolicy
