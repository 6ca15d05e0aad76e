// Declares a subcommand's flags and operands, and parses its command line.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spolicy {

enum class ExitStatus : std::uint8_t { success = 0, failure = 1, could_not_run = 2 };

// Ends the command with this message and ExitStatus::could_not_run.
struct CannotRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Flag {
  std::string name;
  std::string value_name;  // Empty if it takes no value.
  std::string help;
};

struct Arguments {
  std::vector<std::pair<std::string, std::string>> flags;
  std::vector<std::string> operands;

  [[nodiscard]] bool has(std::string_view flag) const { return value(flag).has_value(); }
  // The last one given.
  [[nodiscard]] std::optional<std::string> value(std::string_view flag) const;
  [[nodiscard]] std::vector<std::string> values(std::string_view flag) const;
  // The flag's value, which must be one of `words`. Throws CannotRun otherwise.
  [[nodiscard]] std::optional<std::string> choice(std::string_view flag,
                                                  const std::vector<std::string>& words) const;
};

enum class Operands : std::uint8_t { none, at_most_one, one, any, some, command_line };

struct Subcommand {
  std::string name;
  std::string summary;
  Operands operands;
  std::string operands_usage;
  std::vector<Flag> flags;
  std::string example;
  ExitStatus (*run)(const Arguments&);
};

// `words` follow the subcommand's name. Every subcommand takes --help. Throws CannotRun.
Arguments parse_arguments(const Subcommand& command, std::span<const std::string> words);
std::string help_text(const Subcommand& command);

}  // namespace spolicy
