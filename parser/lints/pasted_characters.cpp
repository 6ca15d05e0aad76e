#include "parser/lints/pasted_characters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

struct LookAlike {
  std::string_view character;
  std::string_view plain;
  std::string_view name;
};

constexpr auto look_alikes = std::to_array<LookAlike>({
    {"\u2010", "-", "a Unicode hyphen"},
    {"\u2011", "-", "a non-breaking hyphen"},
    {"\u2012", "-", "a figure dash"},
    {"\u2013", "-", "an en dash"},
    {"\u2014", "-", "an em dash"},
    {"\u2212", "-", "a minus sign"},
    {"\u2018", "'", "a curly quote"},
    {"\u2019", "'", "a curly quote"},
    {"\u201C", "\"", "a curly quote"},
    {"\u201D", "\"", "a curly quote"},
    {"\uFF0C", ",", "a full-width comma"},
    {"\uFF1A", ":", "a full-width colon"},
    {"\uFF1D", "=", "a full-width equals sign"},
    {"\u00A0", " ", "a non-breaking space"},
    {"\u2007", " ", "a non-breaking space"},
    {"\u202F", " ", "a non-breaking space"},
    {"\u3000", " ", "a full-width space"},
    {"\u00AD", "", "an invisible hyphen"},
    {"\u200B", "", "an invisible space"},
    {"\uFEFF", "", "an invisible byte order mark"},
});

const LookAlike* look_alike_at(std::string_view text) {
  if (text.empty() || static_cast<unsigned char>(text.front()) < 0x80) return nullptr;
  const auto* found = std::ranges::find_if(
      look_alikes, [text](const LookAlike& each) { return text.starts_with(each.character); });
  return found != look_alikes.end() ? found : nullptr;
}

const LookAlike* first_look_alike(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (const LookAlike* found = look_alike_at(text)) return found;
  }
  return nullptr;
}

Mistake pasted_in(const Submission& submission, const Origin& origin, const LookAlike& found) {
  std::string typed;
  if (origin.kind == Origin::Kind::directive) {
    const std::string_view script = submission.script.value().text;
    const std::size_t start = script.substr(0, origin.start).rfind('\n') + 1;
    typed = script.substr(start, script.find('\n', origin.start) - start);
  } else {
    typed = join(std::span(submission.argv).subspan(origin.start, origin.length), " ");
  }
  return {0, *describe_pasted_character(found.character),
          fmt::format("Type it again: {}.", in_quotes(trim(in_plain_characters(typed)))), origin};
}

// A job's name or a comment may hold any character. Only curly quotes around a value are surely
// meant as quotes.
bool is_out_of_place(const GivenOption& given, const LookAlike& found) {
  // The lint non-breaking-space reports these.
  if (found.plain == " " && found.character != "\u3000") return false;
  if (given.name == "wrap" || given.name == "comment" || is_other_plugins_option(given))
    return false;
  const bool is_name = is_keyword(given.name, {"job-name", "output", "error", "input", "chdir",
                                               "export", "extra"}) ||
                       given.name.starts_with("site-");
  const bool is_quote = found.plain == "\"" || found.plain == "'";
  return !is_name || (is_quote && given.text->starts_with(found.character));
}

}  // namespace

// A word processor makes one dash of the two before a long option, so they are put back.
std::string in_plain_characters(std::string_view text) {
  std::string plain;
  for (Cursor rest{text}; !rest.done();) {
    const LookAlike* found = look_alike_at(rest.rest);
    const bool starts_word = plain.empty() || plain.back() == ' ';
    const std::string_view taken = rest.take(found != nullptr ? found->character.size() : 1);
    plain += found != nullptr ? found->plain : taken;
    if (found == nullptr || found->plain != "-" || !starts_word) continue;
    const std::string_view name = Cursor{rest.rest.substr(0, 64)}.take_field("= \t");
    if (find_option(name) != nullptr) plain += '-';
  }
  return plain;
}

std::optional<std::string> describe_pasted_character(std::string_view text) {
  const LookAlike* found = first_look_alike(text);
  if (found == nullptr) return std::nullopt;
  const std::string meant = found->plain.empty() ? ""
                            : found->plain == " "
                                ? ", and not a plain space"
                                : fmt::format(", and not a plain {}", found->plain);
  return fmt::format("this holds {}{}", found->name, meant);
}

std::vector<Mistake> find_pasted_characters(const Submission& submission) {
  MistakeList mistakes;
  for (std::size_t index = 0; index < submission.components.size(); ++index) {
    for (const GivenOption& given : submission.components[index].options) {
      const LookAlike* found = given.text ? first_look_alike(*given.text) : nullptr;
      if (found == nullptr || !was_typed_for_slurm(given.origin) ||
          !is_out_of_place(given, *found)) {
        continue;
      }
      Mistake mistake = pasted_in(submission, given.origin, *found);
      mistake.component = index;
      mistakes.add(std::move(mistake));
    }
  }
  // salloc and srun take such a word for the program, and find that out only once the job runs.
  if (submission.command != Command::sbatch && submission.first_operand) {
    const LookAlike* found = look_alike_at(submission.argv.at(*submission.first_operand));
    if (found != nullptr && found->plain == "-") {
      mistakes.add(
          pasted_in(submission, {.start = *submission.first_operand, .length = 1}, *found));
    }
  }
  return mistakes.take();
}

}  // namespace spolicy
