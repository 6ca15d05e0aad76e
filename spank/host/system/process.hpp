// This process's environment and terminal.
#pragma once

#include <cstddef>
#include <optional>

#include "parser/model/environment.hpp"

namespace spolicy {

Environment process_environment();

// Whether the descriptor is a terminal, and neither NO_COLOR nor TERM=dumb asks for plain text.
bool wants_colour(int descriptor);
// In columns. Nothing if the descriptor is no terminal, or one too narrow to wrap for.
std::optional<std::size_t> terminal_width(int descriptor);

}  // namespace spolicy
