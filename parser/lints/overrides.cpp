// Directives that lose to another directive or to the environment.
#include <fmt/core.h>

#include <map>
#include <utility>

#include "parser/lints/finders.hpp"
#include "parser/lints/report.hpp"
#include "parser/options/option_table.hpp"

namespace spolicy {
namespace {

std::string quoted_option(const GivenOption& given) {
  return in_quotes(long_form(given.name, given.text));
}

std::string quoted_directive(const GivenOption& given) {
  return in_quotes("#SBATCH " + long_form(given.name, given.text));
}

// Several lines of --mail-type are a common idiom, and another plugin's option may add up too.
bool may_be_repeated(const GivenOption& given) {
  return given.name == "mail-type" ||
         (find_option(given.name) == nullptr && !given.name.starts_with("site-"));
}

// Calls `report` for each option that takes effect with another value than its last #SBATCH line.
std::vector<Mistake> find_overrides(const Submission& submission,
                                    std::optional<Mistake> (*report)(const GivenOption& directive,
                                                                     const GivenOption& winner)) {
  Mistakes mistakes;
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

std::optional<Mistake> lost_to_foreign_line(const GivenOption& directive,
                                            const GivenOption& winner) {
  if (winner.origin.dialect == Dialect::sbatch) return std::nullopt;
  return Mistake{.message = fmt::format(
                     "sbatch reads this {} line as {}, which overrides {} on line {}",
                     winner.origin.dialect == Dialect::pbs ? "#PBS" : "#BSUB",
                     quoted_option(winner), quoted_option(directive), directive.origin.line),
                 .hint = R"(Add "#SBATCH --ignore-pbs", or remove this line.)",
                 .origin = winner.origin};
}

std::optional<Mistake> lost_to_variable(const GivenOption& directive, const GivenOption& winner) {
  if (winner.origin.kind != Origin::Kind::environment) return std::nullopt;
  return Mistake{.message = fmt::format("${} overrides this directive with {}", winner.origin.name,
                                        quoted_option(winner)),
                 .hint = fmt::format(R"(Run "unset {}" first, or put {} on the command line.)",
                                     winner.origin.name, quoted_option(directive)),
                 .origin = directive.origin};
}

}  // namespace

// Not on the command line, where a wrapper's or an alias's options are overridden on purpose.
std::vector<Mistake> find_repeated_options(const Submission& submission) {
  Mistakes mistakes;
  for (std::size_t index = 0; index < submission.components.size(); ++index) {
    std::map<std::string_view, const GivenOption*> latest;
    for (const GivenOption& given : submission.components[index].occurrences) {
      if (!is_sbatch_directive(given.origin) || may_be_repeated(given)) continue;
      const GivenOption* earlier = std::exchange(latest[given.name], &given);
      if (earlier == nullptr || !mistakes.wants(given.origin) || same_value(*earlier, given)) {
        continue;
      }
      mistakes.add({index,
                    fmt::format("--{} is given again, so {} on line {} has no effect", given.name,
                                quoted_option(*earlier), earlier->origin.line),
                    fmt::format("Keep one line: {} or {}.", quoted_directive(*earlier),
                                quoted_directive(given)),
                    given.origin});
    }
  }
  return mistakes.take();
}

std::vector<Mistake> find_foreign_overrides(const Submission& submission) {
  return find_overrides(submission, lost_to_foreign_line);
}

std::vector<Mistake> find_environment_overrides(const Submission& submission) {
  return find_overrides(submission, lost_to_variable);
}

}  // namespace spolicy
