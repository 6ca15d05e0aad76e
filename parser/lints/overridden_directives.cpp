// Directives that another directive or the environment overrides.
#include <fmt/core.h>

#include <map>
#include <utility>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/options/option_queries.hpp"

namespace spolicy {
namespace {

std::string quoted_option(const GivenOption& given) {
  return in_quotes(long_form(given.name, given.text));
}

std::string quoted_directive(const GivenOption& given) {
  return in_quotes("#SBATCH " + long_form(given.name, given.text));
}

// Repeating --mail-type is a common idiom, and another plugin may collect its option's values too.
bool may_be_repeated(const GivenOption& given) {
  return given.name == "mail-type" || is_other_plugins_option(given);
}

// Calls `report` for each option whose final value differs from its last #SBATCH line.
std::vector<Mistake> find_overrides(const Submission& submission,
                                    std::optional<Mistake> (*report)(const GivenOption& directive,
                                                                     const GivenOption& winner)) {
  MistakeList mistakes;
  for (std::size_t index = 0; index < submission.components.size(); ++index) {
    const Component& component = submission.components[index];
    std::map<std::string_view, const GivenOption*> directives;
    for (const GivenOption& given : component.occurrences) {
      if (is_sbatch_directive(given.origin)) directives[given.name] = &given;
    }
    for (const GivenOption& winner : component.options) {
      const auto directive = directives.find(winner.name);
      if (directive == directives.end() || same_value(*directive->second, winner)) continue;
      // #PBS -v adds to --export.
      const bool added_to = winner.name == "export" && winner.origin.dialect == Dialect::pbs;
      if (may_be_repeated(winner) || added_to) continue;
      if (auto mistake = report(*directive->second, winner)) {
        mistake->component = index;
        mistakes.add(std::move(*mistake));
      }
    }
  }
  return mistakes.take();
}

std::optional<Mistake> overridden_by_pbs_or_bsub(const GivenOption& directive,
                                                 const GivenOption& winner) {
  if (winner.origin.dialect == Dialect::sbatch) return std::nullopt;
  return Mistake{.message = fmt::format(
                     "sbatch reads this {} line as {}, which overrides {} on line {}",
                     winner.origin.dialect == Dialect::pbs ? "#PBS" : "#BSUB",
                     quoted_option(winner), quoted_option(directive), directive.origin.line),
                 .hint = R"(Add "#SBATCH --ignore-pbs", or remove this line.)",
                 .origin = winner.origin};
}

std::optional<Mistake> overridden_by_variable(const GivenOption& directive,
                                              const GivenOption& winner) {
  if (winner.origin.kind != Origin::Kind::environment) return std::nullopt;
  return Mistake{.message = fmt::format("${} overrides this directive with {}", winner.origin.name,
                                        quoted_option(winner)),
                 .hint = fmt::format(R"(Run "unset {}" first, or put {} on the command line.)",
                                     winner.origin.name, quoted_option(directive)),
                 .origin = directive.origin};
}

}  // namespace

// Only directives are checked. On the command line, users repeat an option on purpose, to override
// one from a shell alias.
std::vector<Mistake> find_repeated_options(const Submission& submission) {
  MistakeList mistakes;
  for (std::size_t index = 0; index < submission.components.size(); ++index) {
    std::map<std::string_view, const GivenOption*> latest;
    for (const GivenOption& given : submission.components[index].occurrences) {
      if (!is_sbatch_directive(given.origin) || may_be_repeated(given)) continue;
      const GivenOption* earlier = std::exchange(latest[given.name], &given);
      if (earlier == nullptr || !mistakes.has_room_for(given.origin) ||
          same_value(*earlier, given)) {
        continue;
      }
      const auto joined = joined_list(*earlier, given);
      const std::string both =
          joined ? ", or write " + quoted_directive({given.name, joined}) + " for both" : "";
      mistakes.add({index,
                    fmt::format("--{} is given again, so {} on line {} has no effect", given.name,
                                quoted_option(*earlier), earlier->origin.line),
                    fmt::format("Keep one line: {} or {}{}.", quoted_directive(*earlier),
                                quoted_directive(given), both),
                    given.origin});
    }
  }
  return mistakes.take();
}

std::vector<Mistake> find_pbs_bsub_overrides(const Submission& submission) {
  return find_overrides(submission, overridden_by_pbs_or_bsub);
}

std::vector<Mistake> find_environment_overrides(const Submission& submission) {
  return find_overrides(submission, overridden_by_variable);
}

}  // namespace spolicy
