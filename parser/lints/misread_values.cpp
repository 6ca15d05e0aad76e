// Typing mistakes that give an option a value that the user did not mean.
#include <fmt/core.h>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

bool is_free_text(const GivenOption& given) {
  return given.name == "wrap" || given.name == "comment";
}

std::string_view name_in(std::string_view word) { return word.substr(0, word.find('=')); }

}  // namespace

std::optional<MessageAndHint> check_missing_value(const Submission& submission,
                                                  const Component& /*job*/,
                                                  const GivenOption& given) {
  const std::string_view value = *given.text;
  if (!is_sbatch_directive(given.origin) || !value.starts_with('-')) return std::nullopt;
  const std::string_view typed = as_typed(submission, given.origin);
  const bool on_next_line = has_part(typed, "\n") && value.find_first_of(decimal_digits) != 1;
  const bool next_option = value.starts_with("--") && typed.ends_with(" " + *given.text) &&
                           find_option(name_in(value.substr(2))) != nullptr;
  if (!on_next_line && !next_option) return std::nullopt;
  return MessageAndHint{
      fmt::format("--{} has no value, so it takes the next option, {}, for one", given.name,
                  in_quotes(value)),
      fmt::format(R"(Write "#SBATCH --{0}=VALUE", or remove --{0}.)", given.name)};
}

std::optional<MessageAndHint> check_non_breaking_space(const Submission& submission,
                                                       const Component& /*job*/,
                                                       const GivenOption& given) {
  if (is_free_text(given)) return std::nullopt;
  std::string plain;
  Cursor rest{*given.text};
  while (!rest.done()) {
    plain += rest.skip("\u00A0") || rest.skip("\u2007") || rest.skip("\u202F") ? " " : rest.take(1);
  }
  if (plain == *given.text) return std::nullopt;
  // If the space was meant to end the value, the next option has become part of the value.
  const std::size_t end = std::min(plain.find(" -"), plain.size());
  const std::string value(trim(std::string_view(plain).substr(0, end)));
  return MessageAndHint{
      fmt::format("the value of --{} holds a non-breaking space, which Slurm keeps", given.name),
      write_instead(submission, given.origin, long_form(given.name, value) + plain.substr(end))};
}

std::optional<MessageAndHint> check_stray_equals(const Submission& submission,
                                                 const Component& /*job*/,
                                                 const GivenOption& given) {
  if (!given.text->starts_with('=') || given.origin.dialect != Dialect::sbatch) return std::nullopt;
  if (is_free_text(given)) return std::nullopt;
  return MessageAndHint{
      fmt::format(R"(the "=" is part of the value, so --{} is {})", given.name,
                  in_quotes(*given.text)),
      write_instead(submission, given.origin, long_form(given.name, given.text->substr(1)))};
}

std::optional<MessageAndHint> check_single_dash(const Submission& submission,
                                                const Component& /*job*/,
                                                const GivenOption& given) {
  const std::string_view typed = as_typed(submission, given.origin);
  if (given.origin.dialect != Dialect::sbatch || typed.size() < 4) return std::nullopt;
  const std::string_view name = name_in(typed.substr(1));
  const std::string lower = lower_case(name);
  const Option* meant = find_option(lower);
  if (meant == nullptr || !exists_in(*meant, submission.command, submission.release)) {
    return std::nullopt;
  }
  return MessageAndHint{fmt::format("with one dash, -{} is read as {}", name,
                                    in_quotes(long_form(given.name, given.text))),
                        write_instead(submission, given.origin,
                                      fmt::format("--{}{}", lower, typed.substr(1 + name.size())))};
}

// On whole nodes, people leave it at the node's size as an upper bound, and vary --ntasks.
std::optional<MessageAndHint> check_unreached_tasks_per_node(const Submission& submission,
                                                             const Component& job,
                                                             const GivenOption& given) {
  const GivenOption* ntasks = job.find("ntasks");
  if (given.name != "ntasks-per-node" || ntasks == nullptr || !was_typed_for_slurm(ntasks->origin))
    return std::nullopt;
  const Count tasks = parse_integer(ntasks->text.value_or("")).value_or(0);
  const Count per_node = parse_integer(*given.text).value_or(0);
  const Count nodes =
      parse_node_range(job.text("nodes").value_or("1")).value_or(NodeRange{1, 1}).least;
  const bool is_too_few = tasks == nodes || (tasks < per_node && job.find("exclusive") == nullptr);
  if (per_node < 2 || !is_too_few) return std::nullopt;
  return MessageAndHint{
      fmt::format(
          "--ntasks={} is too few for --ntasks-per-node={}, so no node runs that many tasks", tasks,
          per_node),
      fmt::format("{} Or remove --ntasks-per-node.",
                  write_instead(submission, ntasks->origin,
                                long_form("ntasks", std::to_string(nodes * per_node))))};
}

}  // namespace spolicy
