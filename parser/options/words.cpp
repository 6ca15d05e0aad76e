#include "parser/options/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/make_shared.hpp>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <utility>

namespace spolicy {
namespace {

namespace po = boost::program_options;

// Boost is given one word at a time. That keeps time linear, since it erases words from the front
// of a vector, and it lets a value in the next word look like an option, as getopt_long does.
class AttachedValue : public po::untyped_value {
 public:
  explicit AttachedValue(Arity arity) : untyped_value(arity == Arity::none) {}
  [[nodiscard]] unsigned min_tokens() const override { return 0; }
};

// "--comment=" is an error to Boost and an empty value to getopt_long.
std::vector<po::option> parse_empty_value(std::vector<std::string>& words) {
  const std::string word = words.front();
  if (!word.starts_with("--") || word.find('=') != word.size() - 1) return {};
  words.erase(words.begin());
  return {po::option(word.substr(2, word.size() - 3), {""})};
}

// The options that one word could name. Describing all of them would cost more than the parsing.
class Candidates {
 public:
  Candidates(std::string_view word, std::span<const Spelling> spellings) {
    if (word.starts_with("--")) {
      add_long_names(word.substr(2, word.find('=') - 2), spellings);
    } else {
      add_letters(word.substr(1), spellings);
    }
  }

  [[nodiscard]] const po::options_description& descriptions() const { return descriptions_; }
  [[nodiscard]] const Spelling* find(std::string_view key) const {
    const auto found = std::ranges::find(keys_, key, &Keyed::first);
    return found == keys_.end() ? nullptr : found->second;
  }

 private:
  using Keyed = std::pair<std::string, const Spelling*>;

  void add(const std::string& names, std::string key, const Spelling& spelling) {
    // NOLINTNEXTLINE(cppcoreguidelines-owning-memory): the description owns it.
    const auto* value = new AttachedValue(spelling.arity);
    descriptions_.add(boost::make_shared<po::option_description>(names.c_str(), value));
    keys_.emplace_back(std::move(key), &spelling);
  }

  void add_long_names(std::string_view prefix, std::span<const Spelling> spellings) {
    for (const Spelling& spelling : spellings) {
      if (prefix.empty() || !spelling.long_name.starts_with(prefix)) continue;
      const std::string name(spelling.long_name);
      if (find(name) == nullptr) add(name, name, spelling);
    }
  }

  void add_letters(std::string_view letters, std::span<const Spelling> spellings) {
    for (const char letter : letters) {
      const auto spelling = std::ranges::find(spellings, letter, &Spelling::letter);
      if (spelling == spellings.end()) return;
      const std::string key{'-', letter};
      if (find(key) == nullptr) add({',', letter}, key, *spelling);
      if (spelling->arity != Arity::none) return;
    }
  }

  po::options_description descriptions_;
  std::vector<Keyed> keys_;
};

struct TypedOption {
  const Spelling* spelling;
  std::optional<std::string> text;
};

// Adds the word's options to `typed`, or says what is wrong with it. Boost's own messages are not
// used: they treat the user's text as a template.
std::optional<std::string_view> parse_piece(const std::string& word,
                                            std::span<const Spelling> spellings,
                                            std::vector<TypedOption>& typed) try {
  using namespace po::command_line_style;
  const Candidates candidates(word, spellings);
  auto parsed = po::command_line_parser({word})
                    .options(candidates.descriptions())
                    .style(unix_style)
                    .extra_style_parser(parse_empty_value)
                    .run();
  for (po::option& option : parsed.options) {
    const Spelling* spelling = candidates.find(option.string_key);
    if (spelling == nullptr) return "is not an option";
    typed.push_back({spelling, std::nullopt});
    if (!option.value.empty()) typed.back().text = std::move(option.value.front());
  }
  return std::nullopt;
} catch (const po::ambiguous_option&) {
  return "is ambiguous";
} catch (const po::invalid_command_line_syntax&) {
  return "takes no value";
} catch (const po::error&) {
  return "is not an option";
}

// Boost copies the rest of a cluster such as -vvv for each letter, so a long one goes in pieces.
std::optional<std::string_view> parse_word(const std::string& word,
                                           std::span<const Spelling> spellings,
                                           std::vector<TypedOption>& typed) {
  constexpr std::size_t piece = 64;
  const auto is_flag = [spellings](char letter) {
    const auto spelling = std::ranges::find(spellings, letter, &Spelling::letter);
    return spelling != spellings.end() && spelling->arity == Arity::none;
  };
  std::string_view letters = std::string_view(word).substr(1);
  while (letters.size() > piece && std::ranges::all_of(letters.substr(0, piece + 1), is_flag)) {
    parse_piece(fmt::format("-{}", letters.substr(0, piece)), spellings, typed);
    letters.remove_prefix(piece);
  }
  return parse_piece(fmt::format("-{}", letters), spellings, typed);
}

Origin spanning(Origin origin, const Word& first, const Word& last) {
  origin.start = first.start;
  origin.length = last.start + last.length - first.start;
  origin.line = first.line;
  return origin;
}

}  // namespace

std::vector<Spelling> spellings_for(const Invocation& invocation) {
  std::vector<Spelling> spellings;
  const auto add = [&](const Option& option, std::string_view name, std::optional<char> letter) {
    const auto form = form_of(option, invocation.command, invocation.release);
    if (form) spellings.push_back({option.name, form->arity, letter, name});
  };
  spellings.reserve(all_options().size() + invocation.extra_options.size());
  for (const Option& option : all_options()) add(option, option.name, option.letter);
  for (const Alias& alias : all_aliases()) add(*find_option(alias.option), alias.name, {});
  // Of two with one name, the earlier counts.
  for (const ExtraOption& extra : invocation.extra_options) {
    spellings.push_back({extra.name, extra.arity, extra.letter, extra.name});
  }
  return spellings;
}

ParsedWords parse_words(std::span<const Word> words, std::span<const Spelling> spellings,
                        const Origin& source) {
  ParsedWords parsed;
  while (parsed.used < words.size()) {
    const Word& word = words[parsed.used];
    if (word.text.size() < 2 || !word.text.starts_with('-')) break;
    ++parsed.used;
    if (word.text == "--") break;

    std::vector<TypedOption> typed;
    auto problem = parse_word(word.text, spellings, typed);
    if (!problem && typed.back().spelling->arity == Arity::required && !typed.back().text) {
      if (parsed.used == words.size()) {
        problem = "needs a value";
      } else {
        typed.back().text = words[parsed.used++].text;
      }
    }
    if (problem) {
      parsed.error = fmt::format("{} {}", word.text.substr(0, word.text.find('=', 3)), *problem);
      break;
    }
    for (auto& [spelling, text] : typed) {
      parsed.options.push_back({std::string(spelling->option), std::move(text),
                                spanning(source, word, words[parsed.used - 1])});
    }
  }
  return parsed;
}

}  // namespace spolicy
