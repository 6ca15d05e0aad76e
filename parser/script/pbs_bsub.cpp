#include "parser/script/pbs_bsub.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

// Each row names the option of sbatch that it becomes; an empty name is ignored. A name that starts
// with a dash has no single counterpart.
constexpr auto bsub_spellings = std::to_array<Spelling>({
    {"chdir", Arity::required, 'c', "cwd"},
    {"error", Arity::required, 'e', "error_file"},
    {"job-name", Arity::required, 'J', "job_name"},
    {"nodelist", Arity::required, 'm', "hostname"},
    {"mem-per-cpu", Arity::required, 'M', "memory_limit"},
    {"ntasks", Arity::required, 'n', ""},
    {"output", Arity::required, 'o', "output_file"},
    {"partition", Arity::required, 'q', "queue_name"},
    {"time", Arity::required, 'W', "time"},
    {"exclusive", Arity::none, 'x', "exclusive"},
});

constexpr auto pbs_spellings = std::to_array<Spelling>({
    {"begin", Arity::required, 'a', "start_time"},
    {"account", Arity::required, 'A', "account"},
    {"", Arity::required, 'c', "checkpoint"},
    {"", Arity::required, 'C', "working_dir"},
    {"error", Arity::required, 'e', "error"},
    {"hold", Arity::none, 'h', "hold"},
    {"", Arity::none, 'I', "interactive"},
    {"", Arity::required, 'j', ""},
    {"", Arity::optional, std::nullopt, "join"},
    {"array", Arity::required, 'J', "job_array"},
    {"", Arity::required, 'k', "keep"},
    {"-l", Arity::required, 'l', "resource_list"},
    {"mail-type", Arity::required, 'm', "mail_options"},
    {"mail-user", Arity::required, 'M', "mail_user_list"},
    {"job-name", Arity::required, 'N', "job_name"},
    {"output", Arity::required, 'o', "out"},
    {"nice", Arity::required, 'p', "priority"},
    {"partition", Arity::required, 'q', "destination"},
    {"", Arity::required, 'r', "rerunable"},
    {"", Arity::required, 'S', "script_path"},
    {"array", Arity::required, 't', "array"},
    {"", Arity::required, 'u', "running_user"},
    {"export", Arity::required, 'v', "variable_list"},
    {"", Arity::none, 'V', "all_env"},
    {"-W", Arity::required, 'W', "attributes"},
    {"", Arity::none, 'z', "no_std"},
    // Since 23.02.
    {"chdir", Arity::required, 'd', ""},
    {"chdir", Arity::required, 'w', ""},
});

ParsedWords parse_pbs_words(std::span<const Word> words, Release release) {
  const auto spellings =
      std::span(pbs_spellings).first(pbs_spellings.size() - (release < v23_02 ? 2 : 0));
  return parse_words(words, spellings, {.kind = Origin::Kind::directive, .dialect = Dialect::pbs});
}

// sbatch takes "-cwd" for an option only as the first, third, fifth... word.
ParsedWords parse_bsub_words(std::vector<Word> words) {
  for (std::size_t index = 0; index < words.size(); index += 2) {
    if (words[index].text == "-cwd") words[index].text = "-c";
  }
  return parse_words(words, bsub_spellings,
                     {.kind = Origin::Kind::directive, .dialect = Dialect::bsub});
}

MaybeHalt set_bsub_option(GivenOption given, Settings& settings) {
  if (given.name == "nodelist") {
    std::ranges::replace(*given.text, ' ', ',');
  } else if (given.name == "mem-per-cpu") {
    if (given.text->find_last_of(decimal_digits) + 1 == given.text->size()) *given.text += 'K';
  } else if (given.name == "ntasks") {
    // Of "LEAST,MOST", the second.
    given.text->erase(0, given.text->find(',') + 1);
  }
  return settings.set(std::move(given));
}

std::string pbs_mail_types(std::string_view letters) {
  const std::string lower = lower_case(letters);
  if (has_part(lower, "n")) return "NONE";
  std::vector<std::string> types;
  if (has_part(lower, "b")) types.emplace_back("BEGIN");
  if (has_part(lower, "e")) types.emplace_back("END");
  if (has_part(lower, "a")) types.emplace_back("FAIL");
  return join(types, ",");
}

MaybeHalt set_pbs_attribute(const GivenOption& attribute, Settings& settings) {
  Cursor cursor{*attribute.text};
  if (cursor.skip_keyword({"depend="})) {
    return settings.set({"dependency", std::string(cursor.rest), attribute.origin});
  }
  if (cursor.skip_keyword({"umask="}) && parse_integer(cursor.rest)) {
    constexpr long widest_mask = 0777;
    const long mask = std::strtol(std::string(cursor.rest).c_str(), nullptr, 0);
    if (mask < 0 || mask > widest_mask)
      return Refusal{fmt::format("{} is not a umask", cursor.rest)};
  }
  return std::nullopt;
}

MaybeHalt set_pbs_option(GivenOption given, Settings& settings) {
  if (given.name.empty()) return std::nullopt;
  if (given.name == "-l") return set_pbs_resources(given, settings);
  if (given.name == "-W") return set_pbs_attribute(given, settings);
  if (given.name == "export") {
    settings.extend(std::move(given), Settings::End::back);
    return std::nullopt;
  }
  if (given.name == "mail-type") given.text = pbs_mail_types(*given.text);
  return settings.set(std::move(given));
}

}  // namespace

MaybeHalt set_foreign_options(const DirectiveWords& directives, Settings& settings) {
  if (directives.halt) return directives.halt;
  const bool pbs = directives.dialect == Dialect::pbs;
  ParsedWords parsed = pbs ? parse_pbs_words(directives.words, settings.release())
                           : parse_bsub_words(directives.words);
  for (GivenOption& given : parsed.options) {
    if (auto halt = (pbs ? set_pbs_option : set_bsub_option)(std::move(given), settings))
      return halt;
  }
  return check_directives(directives, parsed);
}

}  // namespace spolicy
