#include "spank/plugin/read/guessed_options.hpp"

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/host/system/process.hpp"
#include "spank/host/system/script_file.hpp"
#include "spank/plugin/command/spank.hpp"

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

void add_guesses(std::span<const std::string_view> words, bool has_operands,
                 std::string_view prefix, std::span<const std::string> known,
                 std::vector<ExtraOption>& guesses) {
  for (std::size_t index = 0; index < words.size() && guesses.size() < max_guesses; ++index) {
    if (!words[index].starts_with("--")) continue;
    const std::string_view word = words[index].substr(2);
    const std::string_view name = word.substr(0, word.find('='));
    if (!name.starts_with(prefix) || name == prefix || !could_be_option_name(name)) continue;
    const auto is_abbreviated = [name](const std::string& each) { return each.starts_with(name); };
    if (std::ranges::any_of(known, is_abbreviated)) continue;
    if (std::ranges::count(guesses, name, &ExtraOption::name) > 0) continue;
    const std::string_view next = index + 1 < words.size() ? words[index + 1] : "-";
    const bool takes_next = !next.starts_with('-') && !next.starts_with('#') && next != ":" &&
                            !(has_operands && names_script_or_program(next));
    guesses.push_back(
        {std::string(name), name != word || takes_next ? Arity::required : Arity::none});
  }
}

}  // namespace

std::vector<ExtraOption> guess_options(const TypedOptions& typed, std::string_view prefix,
                                       std::span<const std::string> known) {
  std::vector<ExtraOption> guesses;
  if (const auto* argv = std::get_if<std::span<char* const>>(&typed)) {
    const std::vector<std::string_view> words(argv->begin(), argv->end());
    add_guesses(words, /*has_operands=*/true, prefix, known, guesses);
    return guesses;
  }
  for (const std::string_view line : split(std::get<std::string_view>(typed), '\n')) {
    for (const std::string_view keyword : {"#SBATCH", "#SLURM"}) {
      if (!line.starts_with(keyword)) continue;
      std::string rest(line.substr(keyword.size()));
      std::replace(rest.begin(), rest.end(), '\t', ' ');
      std::erase_if(rest, [](char byte) { return byte == '"' || byte == '\''; });
      add_guesses(split(rest, ' '), /*has_operands=*/false, prefix, known, guesses);
    }
  }
  return guesses;
}

}  // namespace spolicy
