#include <algorithm>
#include <iterator>
#include <utility>

#include "parser/directives.hpp"
#include "parser/foreign.hpp"
#include "parser/reader.hpp"
#include "parser/variables.hpp"

namespace spolicy {
namespace {

// sbatch takes these from the whole command line in its first pass, and ignores them in directives.
bool is_early_option(const Given& given) {
  return given.name == "help" || given.name == "usage" || given.name == "version" ||
         given.name == "quiet" || given.name == "verbose" || given.name == "wrap";
}

// The first pass gives up here. Slurm's goes on, and the second stops at the same word.
Halt refuse_command_line(const Reader& reader) {
  const auto groups = reader.groups_of(reader.arguments);
  if (const auto& error = groups.back().parsed.error) return Refusal{*error, groups.size() - 1};
  return TooHard{
      "sbatch takes a ':' for a value in one pass over its command line and not in the other"};
}

// The first pass, which sees no ':' word, finds the script and its arguments.
MaybeHalt find_operands(Reader& reader, std::vector<Word>& operands) {
  std::ranges::copy_if(reader.arguments, std::back_inserter(operands),
                       [](const Word& word) { return word.text != ":"; });
  ParsedWords parsed = parse_words(operands, reader.spellings, {});
  operands.erase(operands.begin(), operands.begin() + static_cast<std::ptrdiff_t>(parsed.used));
  std::erase_if(parsed.options, std::not_fn(is_early_option));
  if (auto halt = set_early_variables(reader.environment, reader.settings)) return halt;
  if (auto halt = reader.settings.set_all(parsed.options)) return halt;
  if (parsed.error) return refuse_command_line(reader);
  return std::nullopt;
}

MaybeHalt load_script(std::span<const Word> operands, const ScriptReader& read_script,
                      Submission& submission) {
  ScriptRequest request;
  if (!operands.empty()) {
    request.operand = operands[0].text;
    submission.first_operand = operands[0].start;
    for (const Word& word : operands.subspan(1)) submission.script_args.push_back(word.text);
  }
  ScriptText text = read_script(request);
  if (auto* refusal = std::get_if<Refusal>(&text)) return std::move(*refusal);
  if (auto* too_hard = std::get_if<TooHard>(&text)) return std::move(*too_hard);
  submission.script = {request.operand.value_or("stdin"), std::get<std::string>(std::move(text))};
  return check_script(submission.script->text);
}

MaybeHalt set_directives(const DirectiveWords& directives, Reader& reader) {
  if (directives.halt) return directives.halt;
  ParsedWords parsed = parse_words(directives.words, reader.spellings, {Origin::Kind::directive});
  std::erase_if(parsed.options, is_early_option);
  if (auto halt = reader.settings.set_all(parsed.options)) return halt;
  return check_directives(directives, parsed);
}

// The last group of the command line also goes to the script's later components.
MaybeHalt read_components(std::vector<Group> groups, std::string_view script, Reader& reader) {
  const auto directives = sbatch_directives(script, reader.submission.release);
  const auto foreign = foreign_directives(script, reader.submission.release);
  for (Group& group : groups) std::erase_if(group.parsed.options, is_early_option);
  for (std::size_t index = 0; index < std::max(groups.size(), directives.size()); ++index) {
    if (index < directives.size()) {
      if (auto halt = set_directives(directives[index], reader)) return halt;
    }
    // sbatch has not yet read --ignore-pbs from the command line when it does this the first time.
    if (foreign && reader.settings.current().find("ignore-pbs") == nullptr) {
      if (auto halt = set_foreign_options(*foreign, reader.settings)) return halt;
    }
    const Group& group = groups[std::min(index, groups.size() - 1)];
    if (auto halt = reader.complete_component(group.parsed)) return halt;
  }
  return std::nullopt;
}

}  // namespace

MaybeHalt read_sbatch(Reader& reader, const ScriptReader& read_script) {
  std::vector<Word> operands;
  if (auto halt = find_operands(reader, operands)) return halt;
  if (reader.settings.current().find("wrap") == nullptr) {
    if (auto halt = load_script(operands, read_script, reader.submission)) return halt;
  } else if (!operands.empty()) {
    return Refusal{"--wrap takes no script"};
  }
  const auto& script = reader.submission.script;
  const auto options = std::span(reader.arguments).first(reader.arguments.size() - operands.size());
  return read_components(reader.groups_of(options), script ? std::string_view(script->text) : "",
                         reader);
}

}  // namespace spolicy
