#include "spank/policy/messages/rule_sentences.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/policy/facts/templates.hpp"
#include "spank/policy/messages/phrases.hpp"

namespace spolicy {
namespace {

std::string as_sentence(std::string text) {
  if (text.empty()) return text;
  if (text.front() >= 'a' && text.front() <= 'z') text.front() += 'A' - 'a';
  return text.ends_with('.') ? text : text + ".";
}

std::string demand_in_words(const Entry& entry, bool must_hold, std::string_view must) {
  const auto& present = entry.matcher.present;
  if (present == must_hold && entry.fact.details().why_missing != nullptr) {
    return fmt::format("the job {} be able to start on this cluster", must);
  }
  if (present == must_hold) return describe_missing(entry.fact);
  if (present) return describe_present(entry.fact);
  return fmt::format("{} {} {}be {}", subject_of(entry.fact), must, must_hold ? "" : "not ",
                     describe_values(entry));
}

List demands_in_words(const Clause& clause, bool must_hold, std::string_view must) {
  List parts;
  for (const Entry& entry : clause.entries)
    parts.push_back(demand_in_words(entry, must_hold, must));
  if (clause.lua) {
    parts.push_back(
        fmt::format("the job {} {}meet {}", must, must_hold ? "" : "not ", describe(*clause.lua)));
  }
  return parts;
}

std::string_view lints_in_words(const Rule& rule) {
  if (std::max(rule.level, rule.lint_level) != Level::reject)
    return "you are warned of common mistakes";
  return rule.names_lints
             ? "a job with a common mistake is refused"
             : "a job with a definite mistake is refused, and you are warned of likely mistakes";
}

std::string check_in_words(const Rule& rule) {
  const std::string_view must =
      rule.level == Level::warn || rule.level == Level::note ? "should" : "must";
  List parts;
  if (rule.require.size() > 1)
    parts.push_back(fmt::format("one of these {} hold: {}", must, describe(rule.require)));
  const auto add = [&](const Clause& clause, bool must_hold) {
    for (std::string& part : demands_in_words(clause, must_hold, must))
      parts.push_back(std::move(part));
  };
  if (rule.require.size() == 1) add(rule.require.front(), true);
  if (rule.limit) add(*rule.limit, true);
  if (rule.forbid) add(*rule.forbid, false);
  if (!rule.lints.empty()) parts.emplace_back(lints_in_words(rule));
  if (parts.empty() && rule.level == Level::note) return "you get a note";
  if (parts.empty()) return rule.level == Level::warn ? "you get a warning" : "the job is refused";
  return join(parts, ", and ");
}

std::string value_in_words(const Edit& edit) {
  std::vector<const Fact*> facts;
  if (const auto* text = std::get_if<Template>(&edit.value)) {
    if (const auto plain = plain_text(*text)) return *plain;
    for (const auto& piece : text->pieces) {
      if (const auto* fact = std::get_if<Fact>(&piece)) facts.push_back(fact);
    }
    if (text->pieces.size() == 1) {
      const std::string subject = subjects_of(facts);
      return subject.starts_with("--") ? "the value of " + subject : subject;
    }
  } else if (const auto* lua = std::get_if<LuaExpression>(&edit.value)) {
    facts = facts_read(*lua);
  } else if (const auto* choice = std::get_if<FirstFit>(&edit.value)) {
    List names;
    for (const Template& name : choice->names) names.push_back(value_in_words({.value = name}));
    return fmt::format("the first of {} that can take the job", each_of(names));
  } else {
    return "on";
  }
  return facts.empty() ? "a value that the site chooses"
                       : "a value that depends on " + subjects_of(facts);
}

std::string edit_in_words(const Edit& edit) {
  const std::string value = value_in_words(edit);
  const std::string target = shown_target(edit.option);
  switch (edit.verb) {
    case Edit::Verb::unset:
      return fmt::format("{} is dropped", target);
    case Edit::Verb::set:
      return fmt::format("{} is set to {}", target, value);
    case Edit::Verb::set_default:
      return fmt::format("{} defaults to {}", target, value);
    case Edit::Verb::cap:
      return fmt::format("{} is lowered to {} if it is more", target, value);
    case Edit::Verb::add:
      break;
  }
  return fmt::format("{} also gets {}", target, value);
}

std::string effect_in_words(const Rule& rule) {
  if (rule.kind == Rule::Kind::check) return check_in_words(rule);
  if (rule.kind == Rule::Kind::exemption) {
    if (rule.exempts.empty()) return "no check applies";
    if (std::ranges::count(rule.exempts, "*") > 0) return "no rule applies";
    return "the job is exempt from " + each_of(rule.exempts);
  }
  List parts;
  for (const Edit& edit : rule.edits) parts.push_back(edit_in_words(edit));
  return join(parts, ", and ");
}

std::string sentence_for(const Rule& rule, const Entry* implied) {
  std::string text = effect_in_words(rule);
  const std::string when = describe(rule.when, implied);
  if (!when.empty())
    text = fmt::format("if {}, {}{}", when, text.starts_with("--") ? "then " : "", text);
  if (!rule.unless.empty()) text += ", unless " + describe(rule.unless, nullptr);
  return as_sentence(text);
}

}  // namespace

std::string option_in_words(const SiteOption& option) {
  std::string text = fmt::format("--site-{}{}: {}", option.name,
                                 option.value_name ? "=" + *option.value_name : "", option.help);
  if (!text.ends_with('.')) text += '.';
  if (option.match && option.match->has_choices()) {
    text += fmt::format(" It must be {}.", describe_choices(*option.match));
  }
  if (option.default_value) text += fmt::format(" The default is {}.", *option.default_value);
  return text;
}

bool is_for_everyone(const Table& table) {
  return std::ranges::all_of(table.keys, [](const Fact& key) {
    return key.details().names == NameKind::partition || key.details().names == NameKind::qos;
  });
}

std::string rule_in_words(const Rule& rule, const Entry* implied) {
  std::string text = rule.help ? *rule.help : sentence_for(rule, implied);
  const auto message = rule.message && !rule.help ? plain_text(*rule.message) : std::nullopt;
  // The site's own words add something where the rule's data does not say it all.
  const auto has_lua = [](const Clause* clause) { return clause->lua.has_value(); };
  const bool is_only_message = rule.kind == Rule::Kind::check && !has_requirements(rule);
  if (message && (is_only_message || std::ranges::any_of(clauses_of(rule), has_lua))) {
    text += " " + as_sentence(*message);
  }
  if (rule.level == Level::audit) return text + " (Not yet enforced.)";
  if (rule.level == Level::note && has_requirements(rule)) return text + " (Only a note.)";
  return rule.level == Level::warn && has_requirements(rule) ? text + " (Only a warning.)" : text;
}

}  // namespace spolicy
