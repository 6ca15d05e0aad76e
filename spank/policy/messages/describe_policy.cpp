// --site-rules.
#include <fmt/core.h>

#include "parser/values/text.hpp"
#include "spank/policy/facts/templates.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/messages/phrases.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

std::string labelled_line(std::string_view label, std::string_view text) {
  return fmt::format("  {:<9} {}\n", label, printable(text));
}

std::string_view consequence_of(const Rule& rule) {
  if (rule.kind == Rule::Kind::exemption) return "exemption";
  if (rule.level == Level::audit) return "only recorded";
  if (rule.kind == Rule::Kind::rewrite) return "changes the job";
  const bool only_lints = !rule.lints.empty() && !has_requirements(rule);
  return (only_lints ? rule.lint_level : rule.level) == Level::warn ? "warns" : "refuses the job";
}

std::string describe_rule(const Rule& rule) {
  std::string text = fmt::format("\n{} ({})\n", printable(rule.name), consequence_of(rule));
  if (rule.message) text += fmt::format("  {}\n", printable(unfilled(*rule.message)));
  if (!rule.when.empty()) text += labelled_line("when", describe(rule.when));
  if (!rule.unless.empty()) text += labelled_line("unless", describe(rule.unless));
  if (!rule.require.empty()) text += labelled_line("requires", describe(rule.require));
  if (rule.limit) text += labelled_line("limits", describe(*rule.limit));
  if (rule.forbid) text += labelled_line("forbids", describe(*rule.forbid, ", or "));
  for (const Lint* lint : rule.lints) text += labelled_line("finds", lint->summary);
  for (const Edit& edit : rule.edits) text += labelled_line("then", describe(edit));
  if (rule.kind == Rule::Kind::exemption) {
    text += labelled_line("lifts", rule.exempts.empty() ? "every check" : join(rule.exempts, ", "));
  }
  if (rule.hint) text += labelled_line("hint", unfilled(*rule.hint));
  return text;
}

std::string describe_option(const SiteOption& option) {
  std::string text = fmt::format("\n--site-{}{}\n  {}\n", option.name,
                                 option.value_name ? "=" + printable(*option.value_name) : "",
                                 printable(option.help));
  if (option.match && option.match->has_choices()) {
    text += labelled_line("must be", describe_choices(*option.match));
  }
  if (option.default_value) text += labelled_line("default", *option.default_value);
  return text;
}

std::string_view headline_of(const Policy& policy) {
  if (policy.settings.mode == Mode::off) return "This site's rules are turned off.";
  if (policy.rules.empty()) return "This site has no rules for jobs.";
  if (policy.settings.mode == Mode::audit)
    return "This site's rules are recorded, not yet enforced.";
  return "This site's rules for jobs:";
}

}  // namespace

std::string describe_policy(const Policy& policy) {
  std::string text = fmt::format("{}\n", headline_of(policy));
  for (const Rule& rule : policy.rules) {
    if (!rule.broken && policy.settings.mode != Mode::off) text += describe_rule(rule);
  }
  for (const SiteOption& option : policy.options) text += describe_option(option);
  for (const Diagnostic& error : policy.errors) {
    text += fmt::format("\nNot in force: {}\n", printable(to_text(error)));
  }
  if (const auto& url = policy.settings.help_url)
    text += fmt::format("\nSee {}\n", printable(*url));
  return text;
}

}  // namespace spolicy
