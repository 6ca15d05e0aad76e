// Prints a line for each of Slurm's reasons on the command line: its sentence, or nothing.
#include <iostream>
#include <span>

#include "spank/cli/why/reasons.hpp"

int main(int argc, char** argv) {
  for (const char* name : std::span(argv, static_cast<std::size_t>(argc)).subspan(1))
    std::cout << spolicy::reason_named(name).value_or(spolicy::Reason{}).sentence << '\n';
}
