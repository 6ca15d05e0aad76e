#include <algorithm>
#include <iterator>
#include <utility>

#include "parser/options/variables.hpp"
#include "parser/reader.hpp"
#include "parser/script/directives.hpp"
#include "parser/script/pbs_bsub.hpp"

namespace spolicy {
namespace {

// sbatch takes these only in its first pass, so it ignores them in directives.
bool is_early_option(const GivenOption& given) {
  return given.name == "help" || given.name == "usage" || given.name == "version" ||
         given.name == "quiet" || given.name == "verbose" || given.name == "wrap";
}

// The first pass sees no ':' word and sets every option of Slurm's own. So one that belongs to the
// whole job also reaches the components before the group that it was typed in.
MaybeHalt run_first_pass(Reader& reader, std::vector<Word>& operands) {
  std::ranges::copy_if(reader.arguments, std::back_inserter(operands),
                       [](const Word& word) { return word.text != ":"; });
  ParsedWords parsed = parse_words(operands, reader.spellings, {});
  operands.erase(operands.begin(), operands.begin() + static_cast<std::ptrdiff_t>(parsed.used));
  if (auto halt = set_early_variables(reader.environment, reader.settings)) return halt;
  for (GivenOption& given : parsed.options) {
    if (!reader.settings.form_of(given.name)) continue;
    given.origin.from_later_group = !is_early_option(given);
    if (auto halt = reader.settings.set(std::move(given))) return halt;
  }
  if (parsed.error) return Refusal{*parsed.error};
  return std::nullopt;
}

// An --external job has no script. Since 26.05, only the first component decides that.
bool is_external(const Reader& reader, const Component& first_pass) {
  if (first_pass.find("external") == nullptr) return false;
  if (reader.submission.release < v26_05) return true;
  const auto first_group = parse_words(reader.arguments, reader.spellings, {}).options;
  return std::ranges::find(first_group, "external", &GivenOption::name) != first_group.end();
}

MaybeHalt load_script(std::span<const Word> operands, const ScriptReader& read_script,
                      Reader& reader) {
  Submission& submission = reader.submission;
  ScriptRequest request;
  request.chdir = reader.settings.current().text("chdir");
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

    if (foreign && reader.settings.current().find("ignore-pbs") == nullptr) {
      if (auto halt = set_foreign_options(*foreign, reader.settings)) return halt;
    }
    const Group& group = groups[std::min(index, groups.size() - 1)];
    if (auto halt = reader.set_options(group.parsed)) return halt;
    if (auto halt = reader.verify_component()) return halt;
  }
  return std::nullopt;
}

}  // namespace

MaybeHalt read_sbatch(Reader& reader, const ScriptReader& read_script) {
  std::vector<Word> operands;
  if (auto halt = run_first_pass(reader, operands)) return halt;
  const bool wraps = reader.settings.current().find("wrap") != nullptr;
  const bool external = is_external(reader, reader.settings.current());
  if (wraps && external && reader.submission.release >= v26_05)
    return Refusal{"--external takes no --wrap"};
  if (!wraps && !external) {
    if (auto halt = load_script(operands, read_script, reader)) return halt;
  } else if (!operands.empty()) {
    return Refusal{wraps ? "--wrap takes no script" : "--external takes no script"};
  }
  reader.settings.finish_first_pass();
  const auto& script = reader.submission.script;
  const auto options = std::span(reader.arguments).first(reader.arguments.size() - operands.size());
  return read_components(reader.groups_of(options), script ? std::string_view(script->text) : "",
                         reader);
}

}  // namespace spolicy
