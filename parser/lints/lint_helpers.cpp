#include "parser/lints/lint_helpers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"

namespace spolicy {

bool MistakeList::has_room_for(const Origin& origin) const {
  return found_.size() < max_mistakes_per_lint &&
         std::ranges::none_of(found_, [&origin](const Mistake& found) {
           return found.origin.kind == origin.kind && found.origin.start == origin.start;
         });
}

void MistakeList::add(Mistake mistake) {
  if (has_room_for(mistake.origin)) found_.push_back(std::move(mistake));
}

bool is_sbatch_directive(const Origin& origin) {
  return origin.kind == Origin::Kind::directive && origin.dialect == Dialect::sbatch;
}

bool was_typed_for_slurm(const Origin& origin) {
  return origin.kind == Origin::Kind::command_line || is_sbatch_directive(origin);
}

bool is_other_plugins_option(const GivenOption& given) {
  return find_option(given.name) == nullptr && !given.name.starts_with("site-");
}

std::string_view as_typed(const Submission& submission, const Origin& origin) {
  if (origin.kind == Origin::Kind::directive && submission.script) {
    return std::string_view(submission.script->text).substr(origin.start, origin.length);
  }
  if (origin.start >= submission.argv.size()) return {};
  return submission.argv[origin.start];
}

std::optional<std::string_view> first_expansion(std::string_view value) {
  for (auto sign = value.find('$'); sign != std::string_view::npos;
       sign = value.find('$', sign + 1)) {
    Cursor rest{value.substr(sign + 1)};
    if (rest.at_one_of("{(")) {
      rest.take_field(rest.at_one_of("{") ? "}" : ")");
    } else if (rest.take_while(variable_letters).empty()) {
      continue;
    }
    return value.substr(sign, value.size() - sign - rest.rest.size());
  }
  return std::nullopt;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest_quotation = 200;
  if (text.size() <= longest_quotation) return fmt::format("\"{}\"", text);
  std::size_t length = longest_quotation;
  const auto continues_a_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  while (length > 0 && continues_a_character(text[length])) --length;
  return fmt::format("\"{}...\"", text.substr(0, length));
}

std::string write_instead(const Submission& submission, const Origin& origin,
                          std::string_view option) {
  std::string line(option);
  if (origin.kind == Origin::Kind::directive && submission.script) {
    const std::string_view script = submission.script->text;
    const std::string_view before = script.substr(0, origin.start);
    const std::string_view after = script.substr(origin.start + origin.length);
    line = fmt::format("{}{}{}", before.substr(before.rfind('\n') + 1), option,
                       after.substr(0, after.find('\n')));
  }
  return fmt::format("Write {}.", in_quotes(trim(line)));
}

}  // namespace spolicy
