// Loads a rule's `unset`, `set`, `default`, `cap` and `add`.
#include <fmt/core.h>

#include <array>

#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/load/loader.hpp"
#include "spank/policy/rewrite/edit.hpp"
#include "spank/policy/rewrite/rewritable.hpp"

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
    loader.error(region, fmt::format("{} cannot be rewritten so: {}", fact->name, *reason));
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
  } else if (literal == "") {
    loader.error(node.source(), "the value is empty", "To drop an option, use unset.");
  } else if (auto error = operand_error(edit.verb, edit.option, literal, loader.release)) {
    loader.error(node.source(), *std::move(error));
  } else if (literal && (fact.type == Type::time || fact.type == Type::size)) {
    load_value(loader, fact, node);  // This warns about an unlikely unit.
  }
}

void load_operand(Loader& loader, const Fact& fact, const toml::node& node, Edit& edit) {
  std::optional<std::string> literal;
  if (const auto* table = node.as_table()) {
    loader.check_keys(*table, std::to_array<std::string_view>({"lua"}));
    if (table->empty()) loader.error(node.source(), "this table is empty");
    const toml::node* source = table->get("lua");
    if (auto lua = source != nullptr ? load_lua(loader, *source) : std::nullopt) edit.value = *lua;
    return;
  }
  if (node.value_exact<bool>() == false) {
    loader.error(node.source(), "false does not drop an option",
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

void load_unset(Loader& loader, const toml::node& node, Rule& rule) {
  const auto elements = one_or_many(node);
  if (elements.empty()) loader.error(node.source(), "this list is empty");
  for (const toml::node* element : elements) {
    const auto name = loader.text(*element, "an element of unset");
    if (!name) continue;
    if (const Fact* fact = load_target(loader, Edit::Verb::unset, *name, element->source())) {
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
    const toml::node* node = table.get(key);
    const toml::table* targets = node != nullptr ? loader.table(*node, key) : nullptr;
    if (targets == nullptr) continue;
    if (targets->empty()) loader.error(node->source(), "this table is empty");
    for (const Member& member : members_of(*targets)) {
      const Fact* fact = load_target(loader, verb, member.key.str(), member.key.source());
      if (fact == nullptr) continue;
      Edit edit{verb, fact->key, {}, loader.at(member.node.source())};
      load_operand(loader, *fact, member.node, edit);
      rule.edits.push_back(std::move(edit));
    }
  }
}

}  // namespace spolicy
