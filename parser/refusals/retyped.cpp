#include <fmt/core.h>

#include <algorithm>

#include "parser/lints/lint_helpers.hpp"
#include "parser/options/option_table.hpp"
#include "parser/refusals/guesses.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

struct Phrase {
  std::string dashes;
  std::string name;
  std::string separator;
  std::string value;
};

Phrase split_phrase(Cursor text, std::span<const GetoptEntry> getopt_table,
                    const Invocation& invocation) {
  Phrase phrase{std::string(text.take_while("- "))};
  // "--mem per cpu=1G", "--mem4G" and "-t1h" have no separator where one would look for it.
  std::string spaced(Cursor{text}.take_field("="));
  std::ranges::replace(spaced, ' ', '-');
  const auto usual = Cursor{text}.take_field(" =:");
  const auto letters = Cursor{usual}.take_field(decimal_digits);
  const bool is_short = phrase.dashes == "-" && !usual.empty() &&
                        find_letter(usual[0], invocation.command, invocation.release) != nullptr &&
                        meant_names(std::string(usual), getopt_table, invocation).options.empty();
  const bool ends_at_digit =
      find_option(letters) != nullptr || (phrase.dashes == "-" && letters.size() == 1);
  phrase.name = find_option(spaced) != nullptr ? spaced
                : ends_at_digit                ? letters
                : is_short                     ? usual.substr(0, 1)
                                               : usual;
  text.take(phrase.name.size());
  phrase.separator = text.take_while(" =:");
  phrase.value = text.rest;
  return phrase;
}

// What is wrong with the dashes before the name, or with what follows it.
std::string describe_punctuation(const Phrase& phrase, const GetoptEntry& entry) {
  const bool is_short = phrase.name.size() == 1;
  if (phrase.dashes != (is_short ? "-" : "--"))
    return has_part(phrase.dashes, " ") ? "no space may follow an option's dashes"
           : is_short                   ? "a short option starts with one dash"
                                        : "a long option starts with two dashes";
  if (phrase.value.empty() && phrase.separator.empty()) return "";
  if (entry.arity == Arity::none) return fmt::format("--{} takes no value", entry.option);
  if (phrase.separator == (is_short ? "" : "=")) return "";
  if (phrase.separator == " ")
    return entry.arity == Arity::required
               ? ""
               : fmt::format("--{} takes a value only after \"=\"", entry.option);
  if (!has_part(phrase.separator, "=")) return "a value follows its option after \"=\" or a space";
  return is_short ? "a short option takes no \"=\" before its value"
                  : "Slurm takes one \"=\", with no space around it";
}

// The value that a space has split, if it is clear how the parts belong together.
std::optional<std::string> joined_value(const std::string& name, std::string_view value,
                                        bool is_directive) {
  const auto parts = split(value, ' ');
  if (parts.size() < 2) return std::nullopt;
  const auto rest = value.substr(parts[0].size() + 1);
  // On the command line, such a word is more likely a script's name.
  const bool is_prose = Cursor{rest}.at_one_of(variable_letters) &&
                        (is_directive || rest.find_first_of("./") == std::string_view::npos);
  if (name == "wrap" ||
      (is_prose && has_word("job-name comment output error input chdir begin deadline", name)))
    return std::string(value);
  const Option* option = find_option(name);
  const bool has_unit =
      option != nullptr && (option->type == ValueType::memory || option->type == ValueType::time);
  std::string joined(parts[0]);
  for (const auto part : std::span(parts).subspan(1)) {
    const bool is_number = made_of(part, decimal_digits);
    if (is_number && has_word("gres dependency gpus gpus-per-node", name) &&
        !joined.ends_with(':')) {
      joined += ':';
    } else if (!has_part(",:=&|", {&joined.back(), 1}) && !Cursor{part}.at_one_of(",:=&|") &&
               (!has_unit || is_number)) {
      if (!is_prose || parts.size() > 4 ||
          !has_word("partition nodelist exclude mail-type array", name))
        return std::nullopt;
      joined += ',';
    }
    joined += part;
  }
  return joined;
}

// The guesses for one option. `cause` is what is already known to be wrong.
void add_options(const GetoptEntry& entry, const Phrase& phrase, std::string cause,
                 bool is_directive, Retyped& retyped) {
  const std::string name(entry.option);
  std::string value = phrase.value;
  if (entry.arity != Arity::required && is_keyword(value, {"", "yes", "true", "on", "1"})) {
    retyped.options.push_back(
        {name, std::nullopt, cause.empty() ? "--" + name + " takes no such value" : cause});
  }
  if (entry.arity == Arity::none || value.empty()) return;
  const auto joined = joined_value(name, value, is_directive);
  if (joined) {
    if (cause.empty())
      cause = fmt::format("a space ends the value of --{}, so {} is a word of its own", name,
                          in_quotes(split(value, ' ')[1]));
    value = *joined;
  }
  if (!cause.empty() && (joined || !has_part(value, " ")))
    retyped.options.push_back({name, value, cause});
  const Option* option = find_option(name);
  if (option == nullptr || (!joined && has_part(value, " ") && option->type == ValueType::text))
    return;
  for (MeantOption& meant : meant_values(name, value)) {
    if (!cause.empty()) meant.cause = cause;
    retyped.options.push_back(std::move(meant));
  }
}

}  // namespace

Retyped retype(const std::string& words, bool is_directive, const Invocation& invocation) {
  const auto getopt_table = getopt_table_for(invocation);
  const Phrase phrase = split_phrase(Cursor{words}, getopt_table, invocation);
  if (phrase.name.empty()) return {};
  const MeantNames names = meant_names(phrase.name, getopt_table, invocation);
  // A word with no dashes is an option only if it is the very name of one.
  if (phrase.dashes.empty() && (!names.cause.empty() || find_option(phrase.name) == nullptr))
    return {};
  Retyped retyped{.unknown_name = names.cause.empty() ? "" : phrase.dashes + phrase.name,
                  .cause = names.cause};
  for (const GetoptEntry* entry : names.options) {
    std::string cause = names.cause.empty() ? describe_punctuation(phrase, *entry) : names.cause;
    if (cause.empty() && !words.starts_with(phrase.dashes + phrase.name))
      cause = "an option's name has no spaces";
    add_options(*entry, phrase, cause, is_directive, retyped);
  }
  return retyped;
}

}  // namespace spolicy
