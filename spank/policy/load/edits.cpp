// Loads a rule's `unset`, `set`, `default`, `cap` and `add`.
#include <fmt/core.h>

#include <array>

#include "parser/values/cursor.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/load/keys.hpp"
#include "spank/policy/load/loader.hpp"
#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {
namespace {

std::optional<std::string> why_not_editable(const Loader& loader, Edit::Verb verb,
                                            const std::string& name) {
  if (verb == Edit::Verb::cap && !can_be_capped(name)) return "it is not a number, time or size";
  if (verb == Edit::Verb::add && !can_be_added_to(name)) {
    return "add is for --constraint, --partition, --licenses, --exclude, --gres and --mail-type";
  }
  if (find_site_option(loader.policy, name) != nullptr) return std::nullopt;
  const Option* option = find_option(name);
  if (option == nullptr) return "it belongs to another plugin";
  if (!exists_in_release(*option, loader.release)) {
    return fmt::format("Slurm {} has no such option", to_text(loader.release));
  }
  const auto reason = why_not_rewritable(name);
  return reason ? std::optional(std::string(*reason)) : std::nullopt;
}

const Fact* load_target(Loader& loader, Edit::Verb verb, std::string_view name,
                        const toml::source_region& region) {
  const Fact* fact = loader.fact(name, region);
  if (fact == nullptr) return nullptr;
  if (fact->kind != Fact::Kind::given) {
    const auto options = options_behind(*fact);
    loader.error(region, "a rewrite names an option, with its dashes",
                 options.empty() ? "" : fmt::format("Did you mean \"--{}\"?", options.front()));
  } else if (const auto reason = why_not_editable(loader, verb, fact->key)) {
    loader.error(region,
                 fmt::format("{} cannot be rewritten in this way: {}", fact->name, *reason));
  } else {
    return fact;
  }
  return nullptr;
}

void check_literal(Loader& loader, const Fact& fact, const Edit& edit, const toml::node& node,
                   const std::optional<std::string>& literal) {
  const SiteOption* declared = find_site_option(loader.policy, edit.option);
  if (declared != nullptr && declared->value_name.has_value() != literal.has_value()) {
    loader.error(node.source(),
                 fmt::format("{} {} value", fact.name, literal ? "takes no" : "needs a"));
  } else if (literal == "" && !variable_named(edit.option)) {
    loader.error(node.source(), "the value is empty", "To drop an option, use unset.");
  } else if (auto error = operand_error(edit.verb, edit.option, literal, loader.release)) {
    loader.error(node.source(), *std::move(error));
  } else if (literal && (fact.type == Type::time || fact.type == Type::size)) {
    load_value(loader, fact, node);  // This warns about an unlikely unit.
  }
}

void load_first_fit(Loader& loader, const toml::node& node, Edit& edit) {
  const bool sets = edit.verb == Edit::Verb::set || edit.verb == Edit::Verb::set_default;
  if (!sets || (edit.option != "partition" && edit.option != "qos")) {
    loader.error(node.source(), "first_fit is for --partition and --qos, under default or set");
  }
  FirstFit choice;
  const auto names = one_or_many(node);
  if (names.empty()) loader.error(node.source(), "this list is empty");
  for (const toml::node* name : names) {
    if (auto text = load_template(loader, *name, "an element of first_fit"))
      choice.names.push_back(*std::move(text));
  }
  edit.value = std::move(choice);
}

void load_operand(Loader& loader, const Fact& fact, const toml::node& node, Edit& edit) {
  std::optional<std::string> literal;
  if (const auto* table = node.as_table()) {
    loader.check_keys(*table, keys::operand);
    if (table->empty()) loader.error(node.source(), "this table is empty");
    if (table->size() > 1) loader.error(node.source(), "a value has either lua or first_fit");
    if (const toml::node* names = table->get("first_fit")) load_first_fit(loader, *names, edit);
    const toml::node* source = table->get("lua");
    if (auto lua = source != nullptr ? load_lua(loader, *source) : std::nullopt) edit.value = *lua;
    return;
  }
  if (node.value_exact<bool>() == false) {
    loader.error(
        node.source(),
        fmt::format("false does not drop {}", fact.row != nullptr ? "a variable" : "an option"),
        fmt::format("Write unset = [\"{}\"].", fact.name));
    return;
  }
  if (node.is_string()) {
    auto text = load_template(loader, node, fact.name);
    if (!text) return;
    edit.value = *text;
    if (text->pieces.size() > 1 || std::holds_alternative<Fact>(text->pieces.front())) return;
    literal = std::get<std::string>(text->pieces.front());
  } else if (const auto number = node.value_exact<Count>()) {
    literal = std::to_string(*number);
  } else if (!node.is_boolean()) {
    const auto value = load_value(loader, fact, node);
    if (!value) return;
    literal = to_text(*value);
  }
  if (literal) edit.value = Template{{*literal}};
  check_literal(loader, fact, edit, node, literal);
}

// `unset` takes a glob.
bool check_variable(Loader& loader, Edit::Verb verb, std::string_view name,
                    const toml::source_region& region) {
  if (verb == Edit::Verb::cap || verb == Edit::Verb::add) {
    loader.error(region, "a variable can be changed by set, default and unset");
    return false;
  }
  const std::string allowed = fmt::format("abcdefghijklmnopqrstuvwxyz0123456789_{}",
                                          verb == Edit::Verb::unset ? "*?[]!-" : "");
  if (name.empty() || Cursor{name}.at_one_of(decimal_digits) ||
      !made_of(lower_case(name), allowed)) {
    loader.error(region, "a variable's name is letters, digits and _, and starts with no digit");
  } else if (name == "SLURM_CONF") {
    loader.error(region, "a job needs SLURM_CONF as it is, to find the cluster");
  } else {
    return true;
  }
  return false;
}

void load_edit(Loader& loader, Edit::Verb verb, const std::string& name, const Member& member,
               Rule& rule) {
  const auto variable = variable_named(name);
  const toml::source_region& region = member.key.source();
  if (variable && !check_variable(loader, verb, *variable, region)) return;
  const Fact* fact = variable ? loader.fact(name, region) : load_target(loader, verb, name, region);
  if (fact == nullptr) return;
  Edit edit{verb, variable ? name : fact->key, {}, loader.at(member.node.source())};
  load_operand(loader, *fact, member.node, edit);
  rule.edits.push_back(std::move(edit));
}

void load_unset(Loader& loader, const toml::node& node, Rule& rule) {
  const auto elements = one_or_many(node);
  if (elements.empty()) loader.error(node.source(), "this list is empty");
  for (const toml::node* element : elements) {
    const auto name = loader.text(*element, "an element of unset");
    if (!name) continue;
    if (const auto variable = variable_named(*name)) {
      if (!check_variable(loader, Edit::Verb::unset, *variable, element->source())) continue;
      rule.edits.push_back({Edit::Verb::unset, *name, {}, loader.at(element->source())});
    } else if (const Fact* fact =
                   load_target(loader, Edit::Verb::unset, *name, element->source())) {
      rule.edits.push_back({Edit::Verb::unset, fact->key, {}, loader.at(element->source())});
    }
  }
}

}  // namespace

void load_edits(Loader& loader, const toml::table& table, Rule& rule) {
  constexpr std::array<std::pair<std::string_view, Edit::Verb>, 4> verbs{
      {{"set", Edit::Verb::set},
       {"default", Edit::Verb::set_default},
       {"cap", Edit::Verb::cap},
       {"add", Edit::Verb::add}}};
  if (const toml::node* node = table.get("unset")) load_unset(loader, *node, rule);
  for (const auto& [key, verb] : verbs) {
    const toml::table* targets = loader.table_at(table, key);
    if (targets == nullptr) continue;
    if (targets->empty()) loader.error(targets->source(), "this table is empty");
    for (const Member& member : members_of(*targets)) {
      const std::string name(member.key.str());
      if (name != "env" || !member.node.is_table()) {
        load_edit(loader, verb, name, member, rule);
        continue;
      }
      for (const Member& variable : members_of(*member.node.as_table())) {
        load_edit(loader, verb, fmt::format("{}{}", variable_prefix, variable.key.str()), variable,
                  rule);
      }
    }
  }
}

}  // namespace spolicy
