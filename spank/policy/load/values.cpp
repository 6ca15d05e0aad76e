// Loads single values: in a fact's type, with {fact} in them, or as Lua.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "parser/values/hostlist.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/facts/evaluation.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/load/loader.hpp"
#include "spank/policy/lua/names.hpp"

namespace spolicy {
namespace {

std::optional<Value> value_of_node(Type type, const toml::node& node) {
  if (const auto* string = node.as_string()) return parse_value(type, string->get());
  if (const auto* number = node.as_integer()) {
    if (type == Type::flag || type == Type::date) return std::nullopt;
    if (number->get() < 0 && type != Type::count) return std::nullopt;
    return parse_value(type, std::to_string(number->get()));
  }
  if (const auto* flag = node.as_boolean(); flag != nullptr && type == Type::flag) {
    return flag->get();
  }
  if (const auto* time = node.as_time(); time != nullptr && type == Type::time) {
    const toml::time& parts = time->get();
    return parse_value(type, fmt::format("{}:{}:{}", parts.hour, parts.minute, parts.second));
  }
  if (const auto* date = node.as_date(); date != nullptr && type == Type::date) {
    return Date{date->get().year, date->get().month, date->get().day};
  }
  return std::nullopt;
}

void warn_about_units(Loader& loader, const Value& value, const toml::node& node) {
  const auto written = node.value_exact<std::string>();
  if (const auto* time = std::get_if<Minutes>(&value); time != nullptr && written) {
    if (std::count(written->begin(), written->end(), ':') != 1) return;
    if (written->find('-') != std::string::npos) return;
    loader.warn(node.source(),
                fmt::format("\"{}\" is minutes and seconds: {} minutes", *written, time->count),
                fmt::format("For hours and minutes, write \"{}:00\".", *written));
  }
  constexpr Count least_likely_size = 1000;
  const auto* size = std::get_if<Mebibytes>(&value);
  const bool has_unit = written && written->find_first_not_of("0123456789") != std::string::npos;
  if (size != nullptr && !has_unit && !size->unlimited && size->count < least_likely_size) {
    loader.warn(node.source(), fmt::format("{0} is {0} MiB", size->count),
                fmt::format(R"(Write "{0}G", or "{0}M" if you mean it.)", size->count));
  }
}

void check_allowed(Loader& loader, const Fact& fact, const std::string& text,
                   const toml::node& node) {
  const AllowedValues allowed = fact.details().allowed;
  if (allowed == AllowedValues::fact_names) loader.fact(text, node.source());
  if (allowed == AllowedValues::commands && !command_named(text) && text != update_command) {
    loader.unknown(node.source(), "command", text,
                   List{"sbatch", "salloc", "srun", std::string(update_command)});
  }
  if (fact.traits.comparison == Comparison::host_list && !contains_hosts(text, "")) {
    loader.error(node.source(), "this is not a host list", "Write one as \"login[01-04],vis1\".");
  }
}

}  // namespace

std::optional<Value> load_value(Loader& loader, const Fact& fact, const toml::node& node) {
  auto value = value_of_node(fact.type == Type::list ? Type::text : fact.type, node);
  if (!value) {
    loader.error(node.source(), fmt::format("{} takes {}", fact.name, describe_type(fact.type)));
  } else if (const auto* text = std::get_if<std::string>(&*value)) {
    check_allowed(loader, fact, *text, node);
  } else {
    warn_about_units(loader, *value, node);
  }
  return value;
}

std::optional<Template> load_template(Loader& loader, const toml::node& node,
                                      std::string_view name) {
  const auto written = loader.text(node, name);
  if (!written) return std::nullopt;
  Template result;
  std::string literal;
  for (std::string_view rest = *written; !rest.empty();) {
    const bool doubled = rest.starts_with("{{") || rest.starts_with("}}");
    if (doubled || !rest.starts_with('{')) {
      literal += rest.front();
      rest.remove_prefix(doubled ? 2 : 1);
      continue;
    }
    const std::size_t close = rest.find('}');
    if (close == std::string_view::npos) {
      loader.error(node.source(), "a { has no }", "Write {{ for a brace.");
      return std::nullopt;
    }
    const Fact* fact = loader.fact(rest.substr(1, close - 1), node.source());
    if (fact == nullptr) return std::nullopt;
    if (!literal.empty()) result.pieces.emplace_back(std::exchange(literal, {}));
    result.pieces.emplace_back(*fact);
    rest.remove_prefix(close + 1);
  }
  if (!literal.empty() || result.pieces.empty()) result.pieces.emplace_back(std::move(literal));
  return result;
}

std::optional<LuaExpression> load_lua(Loader& loader, const toml::node& node) {
  auto source = loader.text(node, "lua");
  if (!source) return std::nullopt;
  if (trim(*source).empty()) loader.error(node.source(), "the Lua expression is empty");
  LuaExpression expression{*std::move(source), loader.at(node.source()),
                           loader.policy.lua_expression_count++};
  for (const LuaPath& path : lua_paths(expression.source)) {
    constexpr std::string_view job = "job.";
    if (!path.name.starts_with(job)) continue;
    const std::string name = path.name.substr(job.size());
    if (is_fact_group(loader.policy, name)) continue;
    if (path.is_indexed && find_fact(loader.policy, name + ".NAME")) continue;
    if (const Fact* fact = loader.fact(name, node.source())) expression.facts.push_back(*fact);
  }
  return expression;
}

}  // namespace spolicy
