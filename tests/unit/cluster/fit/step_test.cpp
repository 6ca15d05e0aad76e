#include "spank/cluster/fit/step.hpp"

#include <gmock/gmock.h>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

// `options` is like "ntasks=4 nodes=2". The result is the message and the hint's first words.
std::string why_refused_on_unlike_nodes(std::string_view options) {
  const Allocation allocation{7,
                              {{"a", 8, Mebibytes::of(8192), {{"gpu", "a100", 2}}},
                               {"b", 4, Mebibytes::of(4096), {{"gpu", "a100", 1}}},
                               {"c", 3, Mebibytes::of(3072), {}}}};
  Component step;
  for (const std::string_view option : split(options, ' ')) {
    const auto parts = split(option, '=');
    step.set({std::string(parts.at(0)), std::string(parts.at(1))});
  }
  const auto cause =
      why_step_was_refused(step, latest_known, allocation, [](Check) { return true; });
  return cause ? cause->message + ". " + cause->hint.substr(0, cause->hint.find(" for ")) : "";
}

TEST(Step, IsHeldAgainstTheNodesThatItCanUse) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"ntasks=15", ""},
      {"ntasks=16", "16 tasks, and job 7 has 15 CPUs. Use --ntasks=15"},
      {"ntasks=8 cpus-per-task=2", "8 tasks of 2 CPUs, and job 7 has 15 CPUs. Use --ntasks=7"},
      {"ntasks=13 nodes=2", "12 CPUs on the 2 nodes that the step can use. Use --ntasks=12"},
      {"ntasks=8 exclude=a", "7 CPUs on the 2 nodes that the step can use. Use --ntasks=7"},
      {"cpus-per-task=9", "at most 8 CPUs on a node. Use --cpus-per-task=8"},
      {"nodes=3 exclude=c",
       "3 nodes outside --exclude, and job 7 has 3 nodes: a, b and c. Use --nodes=2"},
      {"mem=9G", "at most 8G on a node. Use --mem=8G"},
      {"gpus=3", ""},
      {"gpus=a100:4", "4 a100 GPUs, and job 7 has 3 a100 GPUs. Use --gpus=a100:3"},
      {"gres=gpu:3", "at most 2 GPUs on a node. Use --gres=gpu:2"},
      // One change would leave the other obstacle.
      {"ntasks=16 mem=9G", "has 15 CPUs. A step can use only what its job has, so ask"},
  };
  for (const auto& [options, ending] : cases) {
    const std::string said = why_refused_on_unlike_nodes(options);
    EXPECT_THAT(said, testing::EndsWith(ending)) << options;
    EXPECT_EQ(said.empty(), ending.empty()) << options;
  }
}

}  // namespace
}  // namespace spolicy
