#include "spank/policy/model/regex.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <regex.h>

#include <optional>
#include <random>

namespace spolicy {
namespace {

constexpr std::chrono::milliseconds regex_time_in_command{1000};

using Texts = std::vector<std::string>;

// Both give the texts that match, or nothing for a pattern that is not valid.
std::optional<Texts> found_by_pcre2(const Regex& regex, Texts texts) {
  std::optional<CompiledRegex> compiled;
  try {
    compiled.emplace(regex);
  } catch (const RuleFault&) {
    return std::nullopt;
  }
  std::erase_if(texts, [&](auto& text) { return !compiled->matches(text, regex_time_in_command); });
  return texts;
}

std::optional<Texts> found_by_glibc(const Regex& regex, Texts texts) {
  regex_t compiled{};
  const int flags = REG_EXTENDED | REG_NOSUB | (regex.ignore_case ? REG_ICASE : 0);
  if (regcomp(&compiled, ("^(" + regex.pattern + ")$").c_str(), flags) != 0) return std::nullopt;
  std::erase_if(texts,
                [&](auto& text) { return regexec(&compiled, text.c_str(), 0, nullptr, 0) != 0; });
  regfree(&compiled);
  return texts;
}

bool by_pcre2(const std::string& pattern, const std::string& text) {
  return !found_by_pcre2({pattern}, {text}).value().empty();
}

// glibc loses an anchor when it copies a group for a repeat, so anchors stand only at the top.
// It takes seconds to compile deeper groups.
std::string any_posix_pattern(int depth) {
  static const std::vector<std::string> atoms{"a",
                                              "a",
                                              "b",
                                              "B",
                                              ".",
                                              " ",
                                              "\n",
                                              "_",
                                              "]",
                                              "}",
                                              "#",
                                              "-",
                                              "\\.",
                                              "\\\\",
                                              "\\(",
                                              "\\{",
                                              "\\w",
                                              "\\W",
                                              "\\s",
                                              "\\S",
                                              "[ab]",
                                              "[^a]",
                                              "[]a]",
                                              "[^]a]",
                                              "[a-c]",
                                              "[a-]",
                                              "[-a]",
                                              "[--0]",
                                              "[\\w]",
                                              "[a\\]",
                                              "[[]",
                                              "[:a:]",
                                              "[.]",
                                              "[a^]",
                                              "[[:alpha:]]",
                                              "[^[:space:]]",
                                              "[[:upper:]_]",
                                              "[[:punct:][:digit:]]",
                                              "[[:blank:]-]",
                                              "[[.-.]a]",
                                              "[[=a=]]",
                                              "[[.a.]-c]",
                                              "[\xC3\xA9]",
                                              "()"};
  static const std::vector<std::string> anchors{"^", "$", "\\b", "\\B", "\\<", "\\>", "\\`", "\\'"};
  static const std::vector<std::string> repeats{"",     "",     "",      "",     "*",  "*",   "+",
                                                "?",    "+?",   "*?",    "++",   "?+", "{2}", "{0}",
                                                "{2,}", "{,2}", "{1,2}", "{2}?", "{,}"};
  std::string pattern;
  for (int part = *rc::gen::inRange(1, 4); part > 0; --part) {
    const int kind = *rc::gen::resize(100, rc::gen::inRange(0, 10));
    if (kind == 9) pattern += "|";
    if (kind >= 7 && depth == 0) pattern += *rc::gen::elementOf(anchors);
    pattern += kind == 6 && depth < 1 ? "(" + any_posix_pattern(depth + 1) + ")"
                                      : *rc::gen::elementOf(atoms);
    pattern += *rc::gen::elementOf(repeats);
  }
  return pattern;
}

RC_GTEST_PROP(Regex, MeansWhatItDoesToGlibc, (bool ignore_case)) {
  const std::string letters = "abAB_0 \n.\\]w-:\xC3";
  Texts texts{""};
  for (std::size_t at = 0; texts[at].size() < 2; ++at) {
    for (const char letter : letters) texts.push_back(texts[at] + letter);
  }
  for (std::size_t turn = 0; turn < 30; ++turn) {
    texts.push_back(
        *rc::gen::container<std::string>(3 + turn % 3, rc::gen::elementOf("aaaaabb \n" + letters)));
  }
  for (int round = 0; round < 10; ++round) {
    const Regex regex{any_posix_pattern(0), ignore_case};
    RC_LOG() << testing::PrintToString(regex.pattern) << "\n";
    RC_ASSERT(found_by_pcre2(regex, texts) == found_by_glibc(regex, texts));
  }
}

TEST(Regex, RefusesWhatGlibcDoes) {
  for (const char* pattern :
       {"(",      "[a",       "[]",    "[[:alpha:]", "[[:nope:]]", "[[.ab.]]", "[z-a]",
        "*a",     "a|+",      "(?i)a", "^*",         "a{",         "a{}",      "a{x}",
        "a{2,1}", "a{1,2,3}", "{1}",   "a{99999}",   "(*FAIL)",    "a\\"}) {
    EXPECT_EQ(found_by_glibc({pattern}, {}), std::nullopt) << pattern;
    EXPECT_EQ(found_by_pcre2({pattern}, {}), std::nullopt) << pattern;
  }
}

TEST(Regex, TakesPerlsEscapesAsLetters) {
  for (const std::string letter : {"n", "t", "Q", "K", "z", "x"}) {
    EXPECT_EQ(found_by_glibc({"\\" + letter}, {letter}), Texts{letter}) << letter;
    EXPECT_EQ(by_pcre2("\\" + letter, letter), true) << letter;
  }
}

TEST(Regex, JudgesAScriptOfFourMebibytes) {
  std::string script;
  while (script.size() < std::size_t{4} << 20U) script += "echo an ordinary line\n";
  EXPECT_EQ(by_pcre2(".*^sudo .*", script), false);
  EXPECT_EQ(by_pcre2(".*^sudo .*", script + "sudo reboot\n"), true);
}

TEST(Regex, NeedsNoBacktracking) {
  const std::string text(5000, 'a');
  for (const std::string pattern : {"(a+)+", "(a|aa)*", ".*.*.*", "([a-z]{2,} ?)*", ".*a.{24}"}) {
    EXPECT_EQ(by_pcre2(pattern, text), true) << pattern;
    EXPECT_EQ(by_pcre2(pattern + "b", text), false) << pattern;
  }
}

TEST(Regex, TakesAThousandAlternatives) {
  std::string pattern = "p0";
  for (int number = 1; number < 1000; ++number) pattern += "|p" + std::to_string(number);
  EXPECT_EQ(by_pcre2(pattern, "p999"), true);
  EXPECT_EQ(by_pcre2(pattern, "p1000"), false);
}

TEST(Regex, JudgesAPatternThatHasMillionsOfStates) {
  const CompiledRegex regex(Regex{".*/.{24}"});
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): it must repeat.
  std::minstd_rand random(1);
  std::string path(4000, 'a');
  for (int job = 0; job < 40; ++job) {
    for (char& letter : path) letter = random() % 2 == 0 ? 'a' : '/';
    EXPECT_EQ(regex.matches(path, regex_time_in_command), path[path.size() - 25] == '/');
  }
}

TEST(Regex, BlamesTheJobForAValueThatTakesTooLong) {
  try {
    static_cast<void>(CompiledRegex(Regex{".*a.{2000}b"})
                          .matches(std::string(100'000, 'a'), std::chrono::milliseconds(10)));
    ADD_FAILURE() << "the match was finished";
  } catch (const RuleFault& fault) {
    EXPECT_EQ(fault.diagnostic.blame, Blame::job);
    EXPECT_THAT(fault.diagnostic.message,
                testing::AllOf(testing::HasSubstr("100000 bytes"), testing::HasSubstr("10 ms")));
  }
}

}  // namespace
}  // namespace spolicy
