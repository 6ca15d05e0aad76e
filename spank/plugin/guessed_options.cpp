#include "spank/plugin/guessed_options.hpp"

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/host/system/process.hpp"
#include "spank/host/system/script_file.hpp"
#include "spank/plugin/spank.hpp"

namespace spolicy {
namespace {

constexpr std::size_t max_guesses = 64;

bool could_be_option_name(std::string_view name) {
  return name.size() <= SPANK_OPTION_MAXLEN &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string_view::npos;
}

bool names_script_or_program(std::string_view word) {
  const ScriptFile file = find_script({.operand = std::string(word)}, process_environment());
  return file.regular || word.starts_with("/dev/");
}

class Guesser {
 public:
  Guesser(std::string_view prefix, std::span<const std::string> known)
      : prefix_(prefix), known_(known) {}
  [[nodiscard]] std::vector<ExtraOption> guesses() const { return guesses_; }

  void scan(std::span<const std::string_view> words, bool has_operands) {
    for (std::size_t index = 0; index < words.size() && guesses_.size() < max_guesses; ++index) {
      if (!words[index].starts_with("--")) continue;
      const std::string_view word = words[index].substr(2);
      const std::string_view name = word.substr(0, word.find('='));
      if (!is_new(name)) continue;
      const std::string_view next = index + 1 < words.size() ? words[index + 1] : "-";
      const bool takes_next = !next.starts_with('-') && !next.starts_with('#') && next != ":" &&
                              !(has_operands && names_script_or_program(next));
      guesses_.push_back(
          {std::string(name), name != word || takes_next ? Arity::required : Arity::none});
    }
  }

 private:
  [[nodiscard]] bool is_new(std::string_view name) const {
    return name.starts_with(prefix_) && name != prefix_ && could_be_option_name(name) &&
           std::none_of(known_.begin(), known_.end(),
                        [name](const std::string& each) { return each.starts_with(name); }) &&
           std::none_of(guesses_.begin(), guesses_.end(),
                        [name](const ExtraOption& each) { return each.name == name; });
  }

  std::string_view prefix_;
  std::span<const std::string> known_;
  std::vector<ExtraOption> guesses_;
};

}  // namespace

std::vector<ExtraOption> guess_options_in_words(std::span<char* const> words,
                                                std::string_view prefix,
                                                std::span<const std::string> known) {
  Guesser guesser(prefix, known);
  guesser.scan(std::vector<std::string_view>(words.begin(), words.end()), /*has_operands=*/true);
  return guesser.guesses();
}

std::vector<ExtraOption> guess_options_in_directives(std::string_view script,
                                                     std::string_view prefix,
                                                     std::span<const std::string> known) {
  Guesser guesser(prefix, known);
  for (const std::string_view line : split(script, '\n')) {
    for (const std::string_view keyword : {"#SBATCH", "#SLURM"}) {
      if (!line.starts_with(keyword)) continue;
      std::string rest(line.substr(keyword.size()));
      std::replace(rest.begin(), rest.end(), '\t', ' ');
      std::erase_if(rest, [](char byte) { return byte == '"' || byte == '\''; });
      guesser.scan(split(rest, ' '), /*has_operands=*/false);
    }
  }
  return guesser.guesses();
}

}  // namespace spolicy
