// Options that follow the script's name, and so go to the script.
#include <fmt/core.h>

#include <algorithm>
#include <bitset>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/lints/shell_lines.hpp"
#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// How a script uses its arguments, as far as its text shows.
struct ArgumentUse {
  bool reads_all = false;
  std::bitset<10> reads;  // $1 to $9.
  bool calls_slurm = false;
};

ArgumentUse argument_use(std::string_view script) {
  Cursor text{script};
  ArgumentUse use{.reads_all = !is_shell_script(script)};
  while (!text.done()) {
    Cursor line{trim(text.take_field("\n"))};
    if (line.at_one_of("#")) continue;
    const auto has_any = [&line](Keywords parts) {
      return std::ranges::any_of(parts, [&line](auto part) { return has_part(line.rest, part); });
    };
    use.calls_slurm |= has_any({"sbatch", "salloc", "srun"});
    use.reads_all |= has_any({"getopts", "shift", "$argv", "zparseopts"});
    // A sourced file sees the script's arguments, and so does a "for" without "in".
    const bool sources = line.rest.starts_with("source ") || line.rest.starts_with(". ");
    use.reads_all |= (sources && has_any({"arg", "option", "opts", "pars"})) ||
                     (line.rest.starts_with("for ") && !has_any({" in ", "(("}));
    for (line.take_field("$"); !line.done(); line.take_field("$")) {
      line.skip("{");
      use.reads_all |= line.at_one_of("@*#!");
      if (line.at_one_of(decimal_digits)) use.reads.set(static_cast<unsigned>(line.rest[0] - '0'));
    }
  }
  return use;
}

// Whether only Slurm is likely to have this option. Other programs have --output or --nodes too.
bool is_specific_to_slurm(const Option& option, std::string_view value) {
  return (option.name == "time" && has_part(value, ":")) ||
         is_keyword(option.name, {"cpus-per-gpu", "cpus-per-task", "gpus-per-task", "gres",
                                  "mail-type", "mail-user", "mem-per-cpu", "mem-per-gpu",
                                  "nodelist", "ntasks", "ntasks-per-node", "qos"});
}

struct MisplacedOption {
  const Option* option;
  std::optional<std::string> value;
  std::size_t words = 1;
};

// The option that `words` start with, if sbatch would have taken it.
std::optional<MisplacedOption> option_at(std::span<const std::string> words, Release release) {
  Cursor word{words[0]};
  MisplacedOption found{};
  if (word.skip("--")) {
    found.option = find_option(word.take_field("="));
  } else if (word.skip("-") && !word.done()) {
    found.option = find_letter(word.take(1)[0], Command::sbatch, release);
  }
  const auto traits =
      found.option ? traits_of(*found.option, Command::sbatch, release) : std::nullopt;
  if (!traits || (traits->arity == Arity::none && !word.done())) return std::nullopt;
  if (!word.done()) {
    found.value = word.rest;
  } else if (traits->arity == Arity::required) {
    if (words.size() == 1) return std::nullopt;
    found = {found.option, words[1], 2};
  }
  if (!accepts(*found.option, found.value, Command::sbatch, release)) return std::nullopt;
  return found;
}

}  // namespace

std::vector<Mistake> find_options_after_script(const Submission& submission) {
  const std::span arguments(submission.script_args);
  if (!submission.script || arguments.empty()) return {};
  const ArgumentUse use = argument_use(submission.script->text);
  MistakeList mistakes;
  for (std::size_t index = 0; index < arguments.size() && arguments[index] != "--"; ++index) {
    const auto misplaced = option_at(arguments.subspan(index), submission.release);
    if (!misplaced || (index + 1 < use.reads.size() && use.reads.test(index + 1))) continue;
    // A script that reads all its arguments may want this one. Report it only if it is a long
    // option specific to Slurm, and the script calls no Slurm command that it could pass it to.
    if (use.reads_all &&
        (use.calls_slurm || !arguments[index].starts_with("--") ||
         !is_specific_to_slurm(*misplaced->option, misplaced->value.value_or("")))) {
      continue;
    }
    const std::string corrected =
        fmt::format("sbatch {} {}", long_form(misplaced->option->name, misplaced->value),
                    submission.script->name);
    mistakes.add(
        {0,
         fmt::format("--{} follows the script's name, so it goes to the script and not to sbatch",
                     misplaced->option->name),
         fmt::format("Put it before the name: {}.", in_quotes(corrected)),
         {.start = submission.argv.size() - arguments.size() + index, .length = misplaced->words}});
    index += misplaced->words - 1;
  }
  return mistakes.take();
}

}  // namespace spolicy
