#include "spank/cli/common/arguments.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

[[noreturn]] void usage_error(const Subcommand& command, std::string_view problem) {
  throw CannotRun(fmt::format("{}; see \"spolicy {} --help\"", problem, command.name));
}

[[noreturn]] void unknown_flag(const Subcommand& command, std::string_view word) {
  std::vector<std::string> names;
  names.reserve(command.flags.size());
  for (const auto& flag : command.flags) names.push_back("--" + flag.name);
  const auto meant = nearest(word.substr(0, word.find('=')), names);
  usage_error(command, fmt::format("{} does not take {}{}", command.name, word,
                                   meant ? fmt::format(" (the nearest flag is {})", *meant) : ""));
}

void check_operand_count(const Subcommand& command, const std::vector<std::string>& operands) {
  const Operands shape = command.operands;
  if (shape == Operands::any) return;
  if (operands.empty() && shape != Operands::none && shape != Operands::at_most_one) {
    usage_error(command, fmt::format("{} needs {}", command.name, command.operands_usage));
  }
  if (shape == Operands::some || shape == Operands::command_line) return;
  const std::size_t most = shape == Operands::none ? 0 : 1;
  if (operands.size() > most) {
    usage_error(command, fmt::format("\"{}\" is one word too many", operands[most]));
  }
}

std::vector<option> getopt_table(const Subcommand& command) {
  std::vector<option> table;
  table.reserve(command.flags.size() + 2);
  for (const auto& flag : command.flags) {
    const int arity = flag.value_name.empty() ? no_argument : required_argument;
    table.push_back({flag.name.c_str(), arity, nullptr, 0});
  }
  table.push_back({"help", no_argument, nullptr, 'h'});
  table.push_back({});
  return table;
}

}  // namespace

std::vector<std::string> Arguments::values(std::string_view flag) const {
  std::vector<std::string> found;
  for (const auto& [name, text] : flags) {
    if (name == flag) found.push_back(text);
  }
  return found;
}

std::optional<std::string> Arguments::value(std::string_view flag) const {
  const auto found = values(flag);
  return found.empty() ? std::nullopt : std::optional(found.back());
}

std::optional<std::string> Arguments::choice(std::string_view flag,
                                             const std::vector<std::string>& words) const {
  auto text = value(flag);
  if (!text || std::ranges::count(words, *text) > 0) return text;
  throw CannotRun(fmt::format("--{} takes {} or {}, not \"{}\"", flag,
                              join(std::span(words).first(words.size() - 1), ", "), words.back(),
                              *text));
}

Arguments parse_arguments(const Subcommand& command, std::span<const std::string> words) {
  std::vector<std::string> copies{command.name};
  copies.insert(copies.end(), words.begin(), words.end());
  std::vector<char*> argv;
  argv.reserve(copies.size());
  for (auto& word : copies) argv.push_back(word.data());
  const auto table = getopt_table(command);
  // "+" stops at the first operand; "-" returns each operand in order, as code 1.
  const char* letters = command.operands == Operands::command_line ? "+:h" : "-:h";

  Arguments arguments;
  optind = 0;
  for (std::size_t word = 1;; word = static_cast<std::size_t>(optind)) {
    int index = 0;
    const int code =
        getopt_long(static_cast<int>(argv.size()), argv.data(), letters, table.data(), &index);
    if (code == -1) break;
    if (code == 'h') return {.flags = {{"help", ""}}};
    if (code == '?') unknown_flag(command, copies.at(word));
    if (code == ':') usage_error(command, copies.at(word) + " needs a value");
    if (code == 1) {
      arguments.operands.emplace_back(optarg);
    } else {
      arguments.flags.emplace_back(table.at(static_cast<std::size_t>(index)).name,
                                   optarg == nullptr ? "" : optarg);
    }
  }
  arguments.operands.insert(arguments.operands.end(), argv.begin() + optind, argv.end());
  check_operand_count(command, arguments.operands);
  return arguments;
}

std::string help_text(const Subcommand& command) {
  const std::string usage = fmt::format("{} [FLAGS] {}", command.name, command.operands_usage);
  std::string text = fmt::format("Usage: spolicy {}\n\n{}.\n\n", trim(usage), command.summary);
  for (const auto& flag : command.flags) {
    text += fmt::format("  --{:<22} {}\n", flag.name + " " + flag.value_name, flag.help);
  }
  return text +
         fmt::format("  --{:<22} show this text\n\nExample:\n  {}\n", "help", command.example);
}

}  // namespace spolicy
