#include "parser/options/getopt.hpp"

#include <getopt.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

TEST(CommandLine, TakesEverySpellingOfAValue) {
  for (const std::string words : {"-t5", "-t 5", "--time=5", "--time 5"}) {
    EXPECT_EQ(options_of("sbatch " + words), "time=5") << words;
  }
}

TEST(CommandLine, TakesAUniquePrefixAndPrefersAnExactName) {
  EXPECT_EQ(options_of("sbatch --part gpu --tasks=4 --mem=1G"),
            "partition=gpu ntasks-per-node=4 mem=1G");
  EXPECT_EQ(options_of("sbatch --tim=5"), "refused");
}

TEST(CommandLine, ReadsSeveralShortOptionsInOneWord) {
  EXPECT_EQ(options_of("sbatch -HOpgpu"), "hold overcommit partition=gpu");
  EXPECT_EQ(options_of("sbatch -Hp gpu"), "hold partition=gpu");
  EXPECT_EQ(options_of("sbatch -exclusive -p=gpu"), "error=xclusive partition==gpu");
  EXPECT_EQ(options_of("sbatch -" + std::string(1000, 'H') + "t5"), "hold time=5");
}

TEST(CommandLine, TakesAValueThatLooksLikeAnOptionOrIsEmpty) {
  EXPECT_EQ(options_of("sbatch --comment --time=5"), "comment=--time=5");
  EXPECT_EQ(options_of("sbatch -J -J --comment= -H"), "job-name=-J comment= hold");
  EXPECT_EQ(options_of("sbatch --comment=a="), "comment=a=");
}

TEST(CommandLine, TakesAnOptionalValueOnlyWhenAttached) {
  EXPECT_EQ(options_of("sbatch --nice=5 --exclusive="), "nice=5 exclusive");
  EXPECT_EQ(submission_of("sbatch --nice 5").script->name, "5");
}

TEST(CommandLine, RefusesWhatGetoptRefuses) {
  for (const std::string words :
       {"--bogus", "-Y", "-H-", "--hold=1", "--hold=", "-t", "--=", "--=x", "---t", "--%option%"}) {
    EXPECT_EQ(options_of("sbatch " + words), "refused") << words;
  }
}

TEST(CommandLine, RemembersTheWordsOfEachOption) {
  const auto origin = submission_of("sbatch -H --time 5").components[0].find("time")->origin;
  EXPECT_EQ(std::pair(origin.start, origin.length), std::pair(2UL, 2UL));
}

constexpr auto small_getopt_table = std::to_array<GetoptEntry>({
    {"a", Arity::none, 'a', "ab"},
    {"b", Arity::required, 'b', "abc"},
    {"c", Arity::optional, 'c', "cab"},
});

std::string by_getopt(std::vector<std::string> words) {
  constexpr std::array<option, 4> options{{{"ab", no_argument, nullptr, 'a'},
                                           {"abc", required_argument, nullptr, 'b'},
                                           {"cab", optional_argument, nullptr, 'c'},
                                           {}}};
  words.insert(words.begin(), "program");
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  std::string seen;
  optind = opterr = 0;
  const auto count = static_cast<int>(argv.size());
  for (int found = 0;
       (found = getopt_long(count, argv.data(), "+ab:c::", options.data(), nullptr)) != -1;) {
    if (found == '?') return "error";
    seen += static_cast<char>(found) + (optarg != nullptr ? "=" + std::string(optarg) : "") + " ";
  }
  return seen + std::to_string(optind - 1);
}

std::string by_parse_words(const std::vector<std::string>& texts) {
  std::vector<Word> words;
  words.reserve(texts.size());
  for (const std::string& text : texts) words.push_back({text});
  const ParsedWords parsed = parse_words(words, small_getopt_table, {});
  std::string seen;
  for (const GivenOption& given : parsed.options)
    seen += given.name + (given.text ? "=" + *given.text : "") + " ";
  return parsed.error ? "error" : seen + std::to_string(parsed.used);
}

rc::Gen<std::string> text_of(std::vector<std::string> pieces, int size) {
  return rc::gen::map(
      rc::gen::resize(size, rc::gen::container<std::vector<std::string>>(
                                rc::gen::resize(100, rc::gen::elementOf(std::move(pieces))))),
      [](const auto& chosen) { return join(chosen, ""); });
}

TEST(Words, AreReadAsGetoptLongReadsThem) {
  EXPECT_TRUE(rc::check([] {
    for (int round = 0; round < 20; ++round) {
      std::vector<std::string> words(*rc::gen::inRange<std::size_t>(1, 5));
      for (std::string& word : words) {
        word = *rc::gen::element<std::string>("-", "--", "--ab", "-a", "") +
               *text_of({"a", "b", "c", "=", "-", "*", ","}, 2);
      }
      RC_ASSERT(by_parse_words(words) == by_getopt(words));
    }
  }));
}

TEST(Words, AnyTextSurvivesQuotingInADirective) {
  EXPECT_TRUE(rc::check([] {
    const auto text =
        "x" + *text_of({"a", " ", "\t", "#", "'", "\"", "\\", ":", "é", "hetjob"}, 12);
    std::string quoted;
    for (const char letter : text) quoted += {'\\', letter};
    RC_ASSERT(options_of("sbatch", "#SBATCH -J '" + quoted + "' -H") ==
              "job-name=" + text + " hold");
  }));
}

TEST(Words, AnOriginLiesOnItsLineOfTheScript) {
  EXPECT_TRUE(rc::check([] {
    const auto lines =
        *text_of({"\n#SBATCH -H", "\n#SBATCH -J 'a b'", " -O", "\n# note", "\n#PBS -h -N a#"}, 20);
    const auto submission = submission_of("sbatch", "#" + lines);
    const std::string& script = submission.script->text;
    for (const GivenOption& given : submission.components[0].occurrences) {
      const auto before = std::string_view(script).substr(0, given.origin.start);
      RC_ASSERT(script.at(given.origin.start) == '-');
      RC_ASSERT(static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1 ==
                given.origin.line);
    }
  }));
}

}  // namespace
}  // namespace spolicy::test
