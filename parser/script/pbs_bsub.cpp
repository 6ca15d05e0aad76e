#include "parser/script/pbs_bsub.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

// Each row starts with the sbatch option that it becomes. sbatch ignores a row whose name is empty.
// "-l" and "-W" can become several options, so they have their own functions.
constexpr auto bsub_options = std::to_array<GetoptEntry>({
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

constexpr auto pbs_options = std::to_array<GetoptEntry>({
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
    // These last two exist since 23.02.
    {"chdir", Arity::required, 'd', ""},
    {"chdir", Arity::required, 'w', ""},
});

ParsedWords parse_pbs_words(std::span<const Word> words, Release release) {
  const auto getopt_table =
      std::span(pbs_options)
          .first(pbs_options.size() - (by_release::pbs_has_later_options(release) ? 0 : 2));
  return parse_words(words, getopt_table,
                     {.kind = Origin::Kind::directive, .dialect = Dialect::pbs});
}

// sbatch recognises "-cwd" only as the first, third, fifth... word.
ParsedWords parse_bsub_words(std::vector<Word> words) {
  for (std::size_t index = 0; index < words.size(); index += 2) {
    if (words[index].text == "-cwd") words[index].text = "-c";
  }
  return parse_words(words, bsub_options,
                     {.kind = Origin::Kind::directive, .dialect = Dialect::bsub});
}

MaybeStop set_bsub_option(GivenOption given, OptionStore& store) {
  if (given.name == "nodelist") {
    std::ranges::replace(*given.text, ' ', ',');
  } else if (given.name == "mem-per-cpu") {
    if (given.text->find_last_of(decimal_digits) + 1 == given.text->size()) *given.text += 'K';
  } else if (given.name == "ntasks") {
    // sbatch uses the MAX of "MIN,MAX".
    given.text->erase(0, given.text->find(',') + 1);
  }
  return store.set(std::move(given));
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

MaybeStop set_pbs_attribute(const GivenOption& attribute, OptionStore& store) {
  Cursor cursor{*attribute.text};
  if (cursor.skip_keyword({"depend="})) {
    return store.set({"dependency", std::string(cursor.rest), attribute.origin});
  }
  if (cursor.skip_keyword({"umask="}) && parse_integer(cursor.rest)) {
    constexpr long max_umask = 0777;
    const long mask = std::strtol(std::string(cursor.rest).c_str(), nullptr, 0);
    if (mask < 0 || mask > max_umask)
      return Refusal{
          fmt::format("{} is not a umask", cursor.rest), Refusal::Kind::other, {attribute}};
  }
  return std::nullopt;
}

MaybeStop set_pbs_option(GivenOption given, OptionStore& store) {
  if (given.name.empty()) return std::nullopt;
  if (given.name == "-l") return set_pbs_resources(given, store);
  if (given.name == "-W") return set_pbs_attribute(given, store);
  if (given.name == "export") {
    store.extend(std::move(given), OptionStore::End::back);
    return std::nullopt;
  }
  if (given.name == "mail-type") given.text = pbs_mail_types(*given.text);
  return store.set(std::move(given));
}

}  // namespace

MaybeStop set_pbs_or_bsub_options(const DirectiveWords& directives, OptionStore& store) {
  if (directives.stop) return directives.stop;
  const bool pbs = directives.dialect == Dialect::pbs;
  ParsedWords parsed =
      pbs ? parse_pbs_words(directives.words, store.release()) : parse_bsub_words(directives.words);
  for (GivenOption& given : parsed.options) {
    if (auto stop = (pbs ? set_pbs_option : set_bsub_option)(std::move(given), store)) return stop;
  }
  return check_directives(directives, parsed);
}

}  // namespace spolicy
