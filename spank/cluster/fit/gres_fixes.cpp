#include "spank/cluster/fit/gres_fixes.hpp"

#include <fmt/core.h>

#include "parser/values/text.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

std::vector<NodeKind> kinds_in(const NodeGroups& groups) {
  std::vector<NodeKind> kinds;
  for (const NodeGroup& group : groups) kinds.push_back(*group.kind);
  return kinds;
}

Fix replace_in_options(const Component& component, const std::string& word, const std::string& by) {
  Fix fix;
  for (const std::string_view option : split(gres_options, ' ')) {
    const std::string text(component.text(option).value_or(""));
    if (auto changed = with_word_replaced(text, word, by)) {
      fix.push_back(change_to(std::string(option), std::move(changed)));
    }
  }
  return fix;
}

}  // namespace

std::string gres_kind_text(const GresDemand& gres) {
  const auto& type = gres.asked.type;
  if (gres.name != "gpu") return "the GRES " + quoted_name(gres.name + (type ? ":" + *type : ""));
  if (!type || type->empty()) return "a GPU";
  constexpr std::size_t longest_type = 80;
  // Types are read letter by letter, as in "an a100" and "an h100".
  const bool takes_an =
      std::string_view("aefhilmnorsx").find(type->front()) != std::string_view::npos;
  return fmt::format("{} {} GPU", takes_an ? "an" : "a", type->substr(0, longest_type));
}

std::string describe_gres_of(const NodeGroups& groups, const std::string& name) {
  Names sets;
  for (const NodeGroup& group : groups) {
    Names parts;
    for (const NodeGres& gres : group.kind->gres) {
      if (gres.name != name) continue;
      parts.push_back(fmt::format("{} {}", gres.count, gres.type.value_or("with no type")));
    }
    if (!parts.empty()) sets.push_back(join(parts, " + "));
  }
  sort_unique(sets);
  if (!sets.empty()) return fmt::format("; its nodes have {} each", join(sets, " or "));
  const Names others = gres_names_of(kinds_in(groups));
  return others.empty() ? "" : "; its nodes have the GRES " + names_listed(others);
}

std::vector<Fix> fixes_for_gres_kind(const Component& component, const GresDemand& gres,
                                     const NodeGroups& groups) {
  const auto kinds = kinds_in(groups);
  const Names names = gres_names_of(kinds);
  std::vector<Fix> fixes;
  if (const auto& type = gres.asked.type) {
    for (const std::string& other : by_likeness(*type, gres_types_of(kinds, gres.name))) {
      fixes.push_back(replace_in_options(component, *type, other));
    }
    fixes.push_back(replace_in_options(component, *type, ""));
  }
  if (const auto meant = nearest(lower_case(gres.name), names); meant && meant != gres.name) {
    fixes.push_back(replace_in_options(component, gres.name, *meant));
  }
  std::erase_if(fixes, [](const Fix& fix) { return fix.empty(); });
  return fixes;
}

}  // namespace spolicy
