#include <algorithm>
#include <iterator>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "parser/options/env_options.hpp"
#include "parser/reader.hpp"
#include "parser/script/directives.hpp"
#include "parser/script/pbs_bsub.hpp"

namespace spolicy {
namespace {

// sbatch reads its command line twice: once to find the script, and again after the directives. It
// takes these options only in the first pass, so it ignores them in directives.
bool is_early_option(const GivenOption& given) {
  return given.name == "help" || given.name == "usage" || given.name == "version" ||
         given.name == "quiet" || given.name == "verbose" || given.name == "wrap";
}

// sbatch's first pass ignores ':' words and sets all of Slurm's own options. So a job-wide option
// that is typed after a ':' also applies to the components before it.
MaybeStop run_first_pass(Reader& reader, std::vector<Word>& operands) {
  std::ranges::copy_if(reader.arguments, std::back_inserter(operands),
                       [](const Word& word) { return word.text != ":"; });
  ParsedWords parsed = parse_words(operands, reader.getopt_table, {});
  operands.erase(operands.begin(), operands.begin() + static_cast<std::ptrdiff_t>(parsed.used));
  if (auto stop = set_early_variables(reader.environment, reader.store)) return stop;
  for (GivenOption& given : parsed.options) {
    if (!reader.store.traits_of(given.name)) continue;
    given.origin.from_later_group = !is_early_option(given);
    if (auto stop = reader.store.set(std::move(given))) return stop;
  }
  if (parsed.error) return *parsed.error;
  return std::nullopt;
}

// An --external job has no script. Since 26.05, only the first component decides that.
bool is_external(const Reader& reader, const Component& first_pass) {
  if (first_pass.find("external") == nullptr) return false;
  if (!by_release::external_is_strict(reader.submission.release)) return true;
  const auto first_group = parse_words(reader.arguments, reader.getopt_table, {}).options;
  return std::ranges::find(first_group, "external", &GivenOption::name) != first_group.end();
}

MaybeStop load_script(std::span<const Word> operands, const ScriptReader& read_script,
                      Reader& reader) {
  Submission& submission = reader.submission;
  ScriptRequest request;
  request.chdir = reader.store.current().text("chdir");
  if (!operands.empty()) {
    request.operand = operands[0].text;
    submission.first_operand = operands[0].start;
    for (const Word& word : operands.subspan(1)) submission.script_args.push_back(word.text);
  }
  ScriptText text = read_script(request);
  if (auto* refusal = std::get_if<Refusal>(&text)) {
    if (operands.empty()) return std::move(*refusal);
    return Refusal{refusal->reason, Refusal::Kind::unopened,
                   blame_word(operands[0], {reader.store.current().options}, {})};
  }
  if (auto* too_hard = std::get_if<TooHard>(&text)) return std::move(*too_hard);
  submission.script = {request.operand.value_or("stdin"), std::get<std::string>(std::move(text))};
  return check_script(submission.script->text);
}

MaybeStop set_directives(const DirectiveWords& directives, Reader& reader) {
  if (directives.stop) return directives.stop;
  ParsedWords parsed =
      parse_words(directives.words, reader.getopt_table, {Origin::Kind::directive});
  std::erase_if(parsed.options, is_early_option);
  if (auto stop = reader.store.set_all(parsed.options)) return stop;
  return check_directives(directives, parsed);
}

// If the script has more components than the command line has groups, the last group applies to
// the remaining components.
MaybeStop read_components(std::vector<OptionGroup> groups, std::string_view script,
                          Reader& reader) {
  const auto directives = sbatch_directives(script, reader.submission.release);
  const auto pbs_or_bsub = pbs_or_bsub_directives(script, reader.submission.release);
  for (OptionGroup& group : groups) std::erase_if(group.parsed.options, is_early_option);
  for (std::size_t index = 0; index < std::max(groups.size(), directives.size()); ++index) {
    if (index < directives.size()) {
      if (auto stop = set_directives(directives[index], reader)) return stop;
    }
    if (pbs_or_bsub && reader.store.current().find("ignore-pbs") == nullptr) {
      if (auto stop = set_pbs_or_bsub_options(*pbs_or_bsub, reader.store)) return stop;
    }
    const OptionGroup& group = groups[std::min(index, groups.size() - 1)];
    if (auto stop = reader.set_options(group.parsed)) return stop;
    if (auto stop = reader.check_and_add_component()) return stop;
  }
  return std::nullopt;
}

}  // namespace

MaybeStop read_sbatch(Reader& reader, const ScriptReader& read_script) {
  std::vector<Word> operands;
  if (auto stop = run_first_pass(reader, operands)) return stop;
  const bool wraps = reader.store.current().find("wrap") != nullptr;
  const bool external = is_external(reader, reader.store.current());
  if (wraps && external && by_release::external_is_strict(reader.submission.release))
    return Refusal{
        "--external takes no --wrap",
        Refusal::Kind::conflict,
        {*reader.store.current().find("external"), *reader.store.current().find("wrap")}};
  if (!wraps && !external) {
    if (auto stop = load_script(operands, read_script, reader)) return stop;
  } else if (!operands.empty()) {
    return Refusal{wraps ? "--wrap takes no script" : "--external takes no script",
                   Refusal::Kind::operand, blame_word(operands[0], {}, {})};
  }
  reader.store.finish_first_pass();
  const auto& script = reader.submission.script;
  const auto options = std::span(reader.arguments).first(reader.arguments.size() - operands.size());
  return read_components(reader.groups_of(options), script ? std::string_view(script->text) : "",
                         reader);
}

}  // namespace spolicy
