#include "parser/options/getopt.hpp"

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

// A value that Boost looks for only inside the option's own word, as in "-t5" or "--time=5".
// Boost gets one word at a time, for two reasons. It erases words from the front of a vector, which
// takes quadratic time on a long list. And getopt_long takes the next word as a value even if that
// looks like an option, so parse_words handles that case itself.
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

// The options that one word could name. Describing every option to Boost would take longer than
// the parsing itself.
class Candidates {
 public:
  Candidates(std::string_view word, std::span<const GetoptEntry> getopt_table) {
    if (word.starts_with("--")) {
      add_long_names(word.substr(2, word.find('=') - 2), getopt_table);
    } else {
      add_letters(word.substr(1), getopt_table);
    }
  }

  [[nodiscard]] const po::options_description& descriptions() const { return descriptions_; }
  [[nodiscard]] const GetoptEntry* find(std::string_view key) const {
    const auto found = std::ranges::find(keys_, key, &KeyAndEntry::first);
    return found == keys_.end() ? nullptr : found->second;
  }

 private:
  using KeyAndEntry = std::pair<std::string, const GetoptEntry*>;

  void add(const std::string& names, std::string key, const GetoptEntry& entry) {
    // NOLINTNEXTLINE(cppcoreguidelines-owning-memory): the description owns it.
    const auto* value = new AttachedValue(entry.arity);
    descriptions_.add(boost::make_shared<po::option_description>(names.c_str(), value));
    keys_.emplace_back(std::move(key), &entry);
  }

  void add_long_names(std::string_view prefix, std::span<const GetoptEntry> getopt_table) {
    for (const GetoptEntry& entry : getopt_table) {
      if (prefix.empty() || !entry.long_name.starts_with(prefix)) continue;
      const std::string name(entry.long_name);
      if (find(name) == nullptr) add(name, name, entry);
    }
  }

  void add_letters(std::string_view letters, std::span<const GetoptEntry> getopt_table) {
    for (const char letter : letters) {
      const auto entry = std::ranges::find(getopt_table, letter, &GetoptEntry::letter);
      if (entry == getopt_table.end()) return;
      const std::string key{'-', letter};
      if (find(key) == nullptr) add({',', letter}, key, *entry);
      if (entry->arity != Arity::none) return;
    }
  }

  po::options_description descriptions_;
  std::vector<KeyAndEntry> keys_;
};

struct TypedOption {
  const GetoptEntry* entry;
  std::optional<std::string> text;
};

// Adds the word's options to `typed`, or says what is wrong with it. Boost's own messages are not
// used: they treat the user's text as a template.
std::optional<std::string_view> parse_with_boost(const std::string& word,
                                                 std::span<const GetoptEntry> getopt_table,
                                                 std::vector<TypedOption>& typed) try {
  using namespace po::command_line_style;
  const Candidates candidates(word, getopt_table);
  auto parsed = po::command_line_parser({word})
                    .options(candidates.descriptions())
                    .style(unix_style)
                    .extra_style_parser(parse_empty_value)
                    .run();
  for (po::option& option : parsed.options) {
    const GetoptEntry* entry = candidates.find(option.string_key);
    if (entry == nullptr) return "is not an option";
    typed.push_back({entry, std::nullopt});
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

// In a run of short options such as -vvv, Boost copies the rest of the word for each letter. So a
// long run is parsed in pieces, to keep the time linear.
std::optional<std::string_view> parse_word(const std::string& word,
                                           std::span<const GetoptEntry> getopt_table,
                                           std::vector<TypedOption>& typed) {
  constexpr std::size_t piece = 64;
  const auto is_flag = [getopt_table](char letter) {
    const auto entry = std::ranges::find(getopt_table, letter, &GetoptEntry::letter);
    return entry != getopt_table.end() && entry->arity == Arity::none;
  };
  std::string_view letters = std::string_view(word).substr(1);
  while (letters.size() > piece && std::ranges::all_of(letters.substr(0, piece + 1), is_flag)) {
    parse_with_boost(fmt::format("-{}", letters.substr(0, piece)), getopt_table, typed);
    letters.remove_prefix(piece);
  }
  return parse_with_boost(fmt::format("-{}", letters), getopt_table, typed);
}

Origin with_position(Origin origin, const Word& first, const Word& last) {
  origin.start = first.start;
  origin.length = last.start + last.length - first.start;
  origin.line = first.line;
  return origin;
}

}  // namespace

std::vector<GetoptEntry> getopt_table_for(const Invocation& invocation) {
  std::vector<GetoptEntry> getopt_table;
  const auto add = [&](const Option& option, std::string_view name, std::optional<char> letter) {
    const auto traits = traits_of(option, invocation.command, invocation.release);
    if (traits) getopt_table.push_back({option.name, traits->arity, letter, name});
  };
  getopt_table.reserve(all_options().size() + invocation.extra_options.size());
  for (const Option& option : all_options()) add(option, option.name, option.letter);
  for (const Alias& alias : all_aliases()) add(*find_option(alias.option), alias.name, {});
  // If two entries have the same name, the earlier one is used.
  for (const ExtraOption& extra : invocation.extra_options) {
    getopt_table.push_back({extra.name, extra.arity, extra.letter, extra.name});
  }
  return getopt_table;
}

std::vector<GivenOption> blame_word(const Word& word, const ParsedWords& parsed,
                                    const Origin& source) {
  std::vector<GivenOption> blamed{{"", word.text, with_position(source, word, word)}};
  if (!parsed.options.empty()) blamed.push_back(parsed.options.back());
  return blamed;
}

ParsedWords parse_words(std::span<const Word> words, std::span<const GetoptEntry> getopt_table,
                        const Origin& source) {
  ParsedWords parsed;
  while (parsed.used < words.size()) {
    const Word& word = words[parsed.used];
    if (word.text.size() < 2 || !word.text.starts_with('-')) break;
    ++parsed.used;
    if (word.text == "--") break;

    std::vector<TypedOption> typed;
    auto problem = parse_word(word.text, getopt_table, typed);
    if (!problem && typed.back().entry->arity == Arity::required && !typed.back().text) {
      if (parsed.used == words.size()) {
        problem = "needs a value";
      } else {
        typed.back().text = words[parsed.used++].text;
      }
    }
    if (problem) {
      parsed.error = {fmt::format("{} {}", word.text.substr(0, word.text.find('=', 3)), *problem),
                      Refusal::Kind::option, blame_word(word, {}, source)};
      break;
    }
    for (auto& [entry, text] : typed) {
      parsed.options.push_back({std::string(entry->option), std::move(text),
                                with_position(source, word, words[parsed.used - 1])});
    }
  }
  return parsed;
}

}  // namespace spolicy
