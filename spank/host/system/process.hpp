// This process's environment and terminal.
#pragma once

#include "parser/model/environment.hpp"

namespace spolicy {

Environment process_environment();

// Whether the descriptor is a terminal, and neither NO_COLOR nor TERM=dumb asks for plain text.
bool wants_colour(int descriptor);

}  // namespace spolicy
