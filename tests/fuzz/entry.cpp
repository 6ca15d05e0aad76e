#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>

#include "tests/fuzz/targets.hpp"

namespace spolicy::fuzz {

void expect(bool holds, std::string_view promise) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", promise);
  std::abort();
}

Release any_release(Input& input) {
  return input.PickValueInArray(
      {v22_05, v23_02, v23_11, v24_05, v24_11, v25_05, v25_11, v26_05, v26_11});
}

Command any_command(Input& input) {
  return input.PickValueInArray({Command::sbatch, Command::salloc, Command::srun});
}

std::vector<std::string> remaining_words(Input& input) {
  std::vector<std::string> found(1);
  for (const char letter : input.ConsumeRemainingBytesAsString()) {
    if (letter == '\0') {
      found.emplace_back();
    } else {
      found.back() += letter;
    }
  }
  return found;
}

namespace {

using Target = void (*)(Input&);

Target chosen_target() {
  const std::map<std::string_view, Target> targets{
      {"words", words},   {"directives", directives},   {"values", values},
      {"policy", policy}, {"constraints", constraints}, {"audit", audit}};
  const char* variable = std::getenv("FUZZ_TARGET");
  const std::string_view name = variable != nullptr ? variable : "";
  expect(targets.contains(name), "FUZZ_TARGET names a target");
  return targets.at(name);
}

}  // namespace
}  // namespace spolicy::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target = spolicy::fuzz::chosen_target();
  spolicy::fuzz::Input input(data, size);
  target(input);
  return 0;
}
