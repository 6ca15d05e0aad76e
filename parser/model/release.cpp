#include "parser/model/release.hpp"

#include <fmt/core.h>

#include <array>

namespace spolicy {

std::string to_text(Release release) {
  return fmt::format("{}.{:02}", release.year, release.month);
}

std::string_view to_text(Command command) {
  constexpr std::array<std::string_view, 3> names{"sbatch", "salloc", "srun"};
  return names.at(static_cast<std::size_t>(command));
}

std::optional<Command> command_named(std::string_view program) {
  const auto name = program.substr(program.rfind('/') + 1);
  for (const auto command : {Command::sbatch, Command::salloc, Command::srun}) {
    if (name == to_text(command)) return command;
  }
  return std::nullopt;
}

}  // namespace spolicy
