// `spolicy schema`: a JSON Schema of the policy format, from the tables that the loader uses.
#include <fmt/core.h>

#include <algorithm>

#include "parser/lints/lints.hpp"
#include "parser/options/option_table.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/load/keys.hpp"
#include "spank/policy/messages/phrases.hpp"
#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {
namespace {

// The definitions that do not depend on a table.
constexpr std::string_view fixed_definitions = R"({
  "flag": {"type": "boolean"},
  "text": {"type": "string"},
  "texts": {"type": ["string", "array"], "items": {"type": "string"}},
  "value": {"type": ["string", "integer"]},
  "type": {"enum": ["count", "time", "size", "text", "list", "flag", "date"]},
  "columns": {"type": "object", "additionalProperties": {"$ref": "#/definitions/type"}},
  "options": {"type": "object", "additionalProperties": {"$ref": "#/definitions/option"}},
  "tables": {"type": "object", "additionalProperties": {"$ref": "#/definitions/table"}},
  "facts": {"type": "object", "additionalProperties": {"$ref": "#/definitions/fact"}},
  "rules": {"type": "array", "items": {"$ref": "#/definitions/rule"}},
  "tests": {"type": "array", "items": {"$ref": "#/definitions/test"}}
})";

Json reference_to(std::string_view name) {
  return {{"$ref", fmt::format("#/definitions/{}", name)}};
}

Json described(Json schema, std::string_view description) {
  schema["description"] = description;
  return schema;
}

Json table_schema(std::string_view table, const List& required = {}) {
  Json schema{{"type", "object"}, {"additionalProperties", false}};
  for (const keys::Key& key : keys::all) {
    if (key.table != table) continue;
    schema["properties"][std::string(key.name)] =
        described(key.shape.starts_with('{') ? Json::parse(key.shape) : reference_to(key.shape),
                  key.description);
  }
  if (!required.empty()) schema["required"] = required;
  return schema;
}

// TOML reads "largest_node.cpus" as a table in a table, and a quoted key as it is.
void add_fact(Json& clause, const std::string& name, std::string_view description) {
  const bool is_family = name.ends_with('.');
  const Json matcher = described(reference_to("matcher"), description);
  if (!is_family) clause["properties"][name] = matcher;
  if (is_family)
    clause["patternProperties"]["^" + name.substr(0, name.size() - 1) + "\\."] = matcher;
  const std::size_t dot = name.find('.');
  if (dot == std::string::npos) return;
  Json& group = clause["properties"][name.substr(0, dot)];
  if (dot + 1 == name.size()) {
    // The members of a family have any name, so a misspelt one cannot be told.
    group = {{"description", description}};
  } else {
    group["description"] = fmt::format("The facts of {}.", name.substr(0, dot));
    group["additionalProperties"] = false;
    add_fact(group, name.substr(dot + 1), description);
  }
}

List option_names(const Policy& policy) {
  List names = policy.settings.foreign_options;
  for (const Option& option : all_options()) names.emplace_back(option.name);
  for (const Alias& alias : all_aliases()) names.emplace_back(alias.name);
  for (const SiteOption& option : policy.options) names.push_back("site-" + option.name);
  return names;
}

Json clause_schema(const Policy& policy) {
  Json clause;
  clause["properties"]["lua"] =
      described(reference_to("text"), "A Lua expression, such as job.cpus > 4.");
  for (const std::string& option : option_names(policy)) {
    add_fact(clause, "--" + option, fmt::format("--{}, as the user gave it.", option));
    add_fact(clause, bare_name(option), fmt::format("--{}, after the rewrites.", option));
  }
  const auto add_row = [&clause](const FactRow& row) {
    const bool is_option = row.meaning.starts_with("--");
    add_fact(clause, std::string(row.name),
             fmt::format("{}{}{}: {}.", is_option ? "The job's " : "Reads ", row.meaning,
                         row.is_family() ? " NAME" : "", describe_type(row.type)));
  };
  std::ranges::for_each(all_facts(), add_row);
  for (const auto& [name, fact] : policy.site_facts) add_row(fact->row);
  clause["patternProperties"]["^(--site-|site_)"] = reference_to("matcher");
  return clause;
}

Json edits_schema(const Policy& policy) {
  Json edits{{"type", "object"}};
  edits["properties"]["env"] = {{"description", "Variables of the job's environment."},
                                {"additionalProperties", reference_to("operand")}};
  edits["patternProperties"]["^(--site-|env\\.)"] = reference_to("operand");
  edits["additionalProperties"] = false;
  for (const std::string& name : option_names(policy)) {
    const Option* option = find_option(name);
    if (option != nullptr && why_not_rewritable(option->name)) continue;
    edits["properties"]["--" + name] =
        described(reference_to("operand"), fmt::format("The value for --{}.", name));
  }
  return edits;
}

// Only a file that defines no name of its own can be held to the built-in ones.
void refuse_unknown_facts(Json& schema) {
  Json& definitions = schema["definitions"];
  List names;
  for (const auto& [name, each] : definitions["clause"]["properties"].items())
    names.push_back(name);
  Json known{{"anyOf", {{{"enum", names}}}}};
  for (const auto& [pattern, each] : definitions["clause"]["patternProperties"].items())
    known["anyOf"].push_back({{"pattern", pattern}});
  definitions["known_facts"] = {{"propertyNames", known}, {"items", {{"propertyNames", known}}}};
  schema["if"] = Json::parse(R"({"anyOf": [{"required": ["fact"]}, {"required": ["table"]},
    {"required": ["site"], "properties": {"site": {"required": ["foreign_options"]}}}]})");
  for (const char* key : {"when", "unless", "require", "limit", "forbid"})
    schema["else"]["properties"]["rule"]["items"]["properties"][key] = reference_to("known_facts");
}

// With a policy, the schema also has that site's own facts, tables and options.
Json policy_schema(const Policy* policy) {
  const Policy none;
  const Policy& site = policy != nullptr ? *policy : none;
  Json schema = table_schema("top");
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["title"] = "A site's job policy for Slurm: see site-policy.toml(5)";
  Json& definitions = schema["definitions"] = Json::parse(fixed_definitions);
  definitions["site"] = table_schema("site");
  definitions["option"] = table_schema("option", {"help"});
  definitions["table"] = table_schema("table", {"key", "columns"});
  definitions["fact"] = table_schema("fact", {"type", "lua"});
  definitions["rule"] = table_schema("rule", {"name"});
  definitions["test"] = table_schema("test", {"run", "rejected_by"});
  // Each of these is a table or a plain value.
  (definitions["matcher"] = table_schema("matcher")).erase("type");
  (definitions["operand"] = table_schema("operand")).erase("type");
  definitions["clause"] = clause_schema(site);
  if (policy != nullptr) definitions["clause"]["additionalProperties"] = false;
  // With "anyOf", an editor could not say which key is wrong.
  definitions["clauses"] = {{"type", Json::array({"object", "array"})},
                            {"allOf", Json::array({reference_to("clause")})},
                            {"items", reference_to("clause")}};
  definitions["edits"] = edits_schema(site);
  Json lint{{"enum", Json::array()}};
  for (const Lint& each : all_lints()) lint["enum"].push_back(each.name);
  definitions["lints"] = {
      {"anyOf", {reference_to("flag"), lint, {{"type", "array"}, {"items", lint}}}}};
  if (policy == nullptr) refuse_unknown_facts(schema);
  return schema;
}

}  // namespace

ExitStatus run_schema(const Arguments& arguments) {
  std::optional<Policy> policy;
  PolicyCache cache;
  if (!arguments.operands.empty())
    policy = valid_policy(policy_path(arguments.operands.front()), cache);
  write_output(policy_schema(policy ? &*policy : nullptr)
                   .dump(1, ' ', true, Json::error_handler_t::replace) +
               "\n");
  return ExitStatus::success;
}

}  // namespace spolicy
