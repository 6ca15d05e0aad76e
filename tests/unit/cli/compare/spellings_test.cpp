#include "spank/cli/compare/generate.hpp"

#include <gmock/gmock.h>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

TEST(Spellings, TriesEachValueInEveryFormAndOnBothSides) {
  struct Case {
    std::string topic;
    Mentioned mentioned;
    List expected;
  };
  for (const auto& [topic, mentioned, expected] : std::initializer_list<Case>{
           {"gpus", {.numbers = {4}}, {"gres=gpu:3", "gpus=5", "gpus-per-task=1 ntasks=4"}},
           {"gpus", {.names = {"v100"}}, {"gres=gpu:v100:1", "gpus=v100:1", "gres=gpu:0"}},
           {"time", {.numbers = {48}}, {"time=49", "time=2881", "time=UNLIMITED"}},
           {"mem", {.numbers = {8}}, {"mem=8G", "mem=8193M", "mem-per-cpu=8G", "mem=0"}},
           {"cpus-per-task", {.numbers = {8}}, {"ntasks=9", "ntasks=2 cpus-per-task=4"}},
           {"nodes", {.numbers = {4}}, {"nodes=5", "nodes=1-5"}},
           {"array", {.numbers = {100}}, {"array=0-100", "array=1-101%2"}},
           {"partition", {.names = {"a", "b"}}, {"partition=a", "partition=b,a"}},
           {"account", {.names = {"chem"}}, {"account=CHEM", "account=other"}},
           {"constraint", {.names = {"ib"}}, {"constraint=ib&other", "constraint=ib|other"}},
           {"chdir", {.names = {"/home"}}, {"chdir=/home/x"}},
           {"contiguous", {}, {"contiguous"}},
           {"pty", {}, {"pty"}},
           {"nice", {.numbers = {5}}, {"nice", "nice=6"}},
       }) {
    List shown;
    for (const OptionList& options : spellings_of(topic, mentioned)) {
      List words;
      for (const GivenOption& each : options)
        words.push_back(each.text ? each.name + "=" + *each.text : each.name);
      shown.push_back(join(words, " "));
    }
    EXPECT_THAT(shown, testing::IsSupersetOf(expected)) << topic;
  }
}

TEST(Spellings, LeavesOutSlurmsMarksForNotSet) {
  EXPECT_EQ(spellings_of("nodes", {.numbers = {65'534, 4'294'967'294}}).size(),
            spellings_of("nodes", {}).size());
}

}  // namespace
}  // namespace spolicy
