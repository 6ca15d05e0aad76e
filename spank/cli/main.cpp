#include <string>
#include <vector>

#include "spank/cli/commands.hpp"

int main(int argc, char** argv) {
  return static_cast<int>(spolicy::run_spolicy(std::vector<std::string>(argv + 1, argv + argc)));
}
