#include "spank/cli/json_output.hpp"

#include <nlohmann/json.hpp>

#include "spank/cli/audit_reader.hpp"
#include "spank/cli/doctor.hpp"
#include "spank/cli/install.hpp"
#include "spank/cli/replay.hpp"

namespace spolicy {
namespace {

using Json = nlohmann::json;

std::string printed(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
}

Json diagnostics_json(const std::vector<Diagnostic>& diagnostics) {
  auto list = Json::array();
  for (const auto& [where, message, hint, rule] : diagnostics) {
    Json json{{"message", message}, {"hint", hint}};
    if (!rule.empty()) json["rule"] = rule;
    if (where.file) json["file"] = where.file->path;
    if (where.line > 0) json.update(Json{{"line", where.line}, {"column", where.column}});
    list.push_back(std::move(json));
  }
  return list;
}

Json check_json(const CheckResult& result) {
  Json json{{"policy", result.path},
            {"sound", result.sound()},
            {"rules", result.rules},
            {"tests", result.tests},
            {"failed_tests", result.failed_tests},
            {"errors", diagnostics_json(result.errors)},
            {"test_failures", diagnostics_json(result.test_failures)},
            {"warnings", diagnostics_json(result.warnings)},
            {"unexercised", result.unexercised}};
  if (result.client_only) {
    auto& rules = json["client_only"] = Json::object();
    for (const auto& [rule, reason] : *result.client_only) rules[rule] = reason;
    auto& partly = json["partly_judged"] = Json::object();
    for (const auto& [rule, reason] : result.partly_judged) partly[rule] = reason;
  }
  return json;
}

Json effects_json(const Effects& effects) {
  return {{"submissions", effects.submissions},
          {"rejected", effects.rejected},
          {"warned", effects.warned},
          {"audited", effects.audited},
          {"rewritten", effects.rewritten}};
}

Json named_effects_json(const EffectsByName& all) {
  auto json = Json::object();
  for (const auto& [name, effects] : all) json[name] = effects_json(effects);
  return json;
}

Json tally_json(const Tally& tally) {
  Json json = effects_json(tally.total);
  json["rules"] = named_effects_json(tally.by_rule);
  json["users"] = named_effects_json(tally.by_user);
  json["days"] = named_effects_json(tally.by_day);
  for (const auto& [user, rules] : tally.rejections) json["users"][user]["rejected_by"] = rules;
  return json;
}

Json summary_json(const Tally& tally, const LineCounts& lines) {
  Json json = tally_json(tally);
  json["lines"] = {{"plugin", lines.plugin},
                   {"controller", lines.controller},
                   {"faults", lines.faults},
                   {"other", lines.other},
                   {"damaged", lines.damaged}};
  auto& damaged = json["first_damaged"] = Json::array();
  for (const auto& [file, line, reason] : lines.first_damaged) {
    damaged.push_back({{"file", file}, {"line", line}, {"reason", reason}});
  }
  return json;
}

}  // namespace

std::string to_json(const CheckResult& result) { return printed(check_json(result)); }

std::string to_json(const InstallResult& result) {
  Json json = check_json(result.check);
  json["target"] = result.target;
  json["changed"] = result.changed;
  if (result.previous) json["previous"] = *result.previous;
  return printed(json);
}

std::string to_json(const Diagnosis& diagnosis) {
  auto findings = Json::array();
  for (const auto& [health, check, message, hint] : diagnosis.observations) {
    findings.push_back(
        {{"level", to_text(health)}, {"check", check}, {"message", message}, {"hint", hint}});
  }
  return printed({{"sound", diagnosis.count(Health::error) == 0}, {"findings", findings}});
}

std::string to_json(const Tally& tally, const LineCounts& lines) {
  return printed(summary_json(tally, lines));
}

std::string to_json(const ReplayResult& result, const LineCounts& lines) {
  Json json = summary_json(result.tally, lines);
  json["open"] = result.open;
  json["skipped"] = result.skipped;
  json["unjudged"] = result.unjudged;
  json["faulted"] = result.faulted;
  json["missing_facts"] = result.missing_facts;
  if (const auto& changes = result.changes) {
    json["against"] = {{"newly_rejected", tally_json(changes->newly_rejected)},
                       {"newly_accepted", tally_json(changes->newly_accepted)},
                       {"rewritten_differently", changes->rewritten_differently},
                       {"open", changes->not_compared}};
  }
  return printed(json);
}

}  // namespace spolicy
