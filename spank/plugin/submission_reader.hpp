// Has the parser read this process's command line, environment and script.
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

  // With the options that are registered by now. The script is read once, however often this is.
  ParseResult read();
  // For a refused line, while a later plugin has yet to register its options: takes the script
  // before sbatch can use it up.
  void read_ahead();
  // From here on, sbatch has had its standard input.
  void close_input() { input_closed_ = true; }

  [[nodiscard]] bool options_have_grown() const;
  [[nodiscard]] std::optional<std::string_view> script() const;
  [[nodiscard]] const Environment& environment() const { return invocation_.environment; }

 private:
  ParseResult read_with(std::vector<ExtraOption> extra_options);
  ScriptText script_for(const ScriptRequest& request);

  std::span<char* const> words_;
  Invocation invocation_;
  std::size_t spank_option_count_ = 0;
  std::optional<std::string> operand_;
  std::optional<ScriptText> script_;
  bool input_closed_ = false;
};

}  // namespace spolicy
