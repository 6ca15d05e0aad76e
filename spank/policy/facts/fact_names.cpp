#include "spank/policy/facts/fact_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/model/release_differences.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/facts/option_facts.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

// The site's own options, and those of other plugins that the policy declares.
std::vector<std::string> added_options(const Policy& policy) {
  std::vector<std::string> names = policy.settings.foreign_options;
  for (const auto& option : policy.options) names.push_back("site-" + option.name);
  return names;
}

// Every name that find_fact knows, but for the members of families.
std::vector<std::string> fact_names(const Policy& policy) {
  std::vector<std::string> names;
  for (const FactRow& row : all_facts()) {
    if (!row.is_family()) names.emplace_back(row.name);
  }
  for (const auto& [name, fact] : policy.site_facts) names.push_back(name);
  auto options = added_options(policy);
  for (const Option& option : all_options()) options.emplace_back(option.name);
  for (const auto& option : options) {
    names.push_back("--" + option);
    if (find_fact_row(bare_name(option)) == nullptr) names.push_back(bare_name(option));
  }
  return names;
}

}  // namespace

Fact fact_of_row(const FactRow& row, std::string_view key) {
  return {.kind = Fact::Kind::row,
          .type = row.type,
          .traits = {row.privacy, row.comparison, row.details.user_controlled},
          .row = &row,
          .name = std::string(row.name).append(key),
          .key = std::string(key)};
}

const FactRow* find_fact_row(std::string_view name) {
  const bool may_be_member = name.find('.') != std::string_view::npos;
  for (const FactRow& row : all_facts()) {
    if (name == row.name && !row.is_family()) return &row;
    if (may_be_member && row.is_family() && name.size() > row.name.size() &&
        name.starts_with(row.name)) {
      return &row;
    }
  }
  return nullptr;
}

std::optional<Fact> find_option_fact(const Policy& policy, std::string_view option,
                                     Fact::Kind kind) {
  const auto fact = [kind](std::string_view name, Type type) {
    return Fact{.kind = kind,
                .type = type,
                .traits = traits_of_option(name),
                .name = kind == Fact::Kind::given ? "--" + std::string(name) : bare_name(name),
                .key = std::string(name)};
  };
  if (const Option* known = find_option(option)) return fact(known->name, type_of(*known));
  for (const auto& name : added_options(policy)) {
    if (kind == Fact::Kind::given ? name != option : bare_name(name) != bare_name(option)) continue;
    const SiteOption* declared = find_site_option(policy, name);
    return fact(name, declared != nullptr && !declared->value_name ? Type::flag : Type::text);
  }
  return std::nullopt;
}

std::optional<Fact> find_fact(const Policy& policy, std::string_view name) {
  if (name.starts_with("--")) return find_option_fact(policy, name.substr(2), Fact::Kind::given);
  if (const auto own = policy.site_facts.find(name); own != policy.site_facts.end()) {
    return fact_of_row(own->second->row);
  }
  if (const FactRow* row = find_fact_row(name)) {
    return fact_of_row(*row, name.substr(row->name.size()));
  }
  if (name.find('-') != std::string_view::npos) return std::nullopt;
  std::string option(name);
  std::ranges::replace(option, '_', '-');
  return find_option_fact(policy, option, Fact::Kind::option);
}

bool is_reserved_name(std::string_view name) {
  // Never add to these. A site may have given a new fact's name to a table, which then keeps it.
  constexpr std::string_view reserved =
      "lua account argv array_size array_throttle can_run changed command component components "
      "cpu_hours cpus cpus_per_gpu cpus_per_node env error_path features gpu_hours gpu_types gpus "
      "gpus_per_node gres group groups host in_job in_maintenance_until interactive largest_node "
      "licenses maintenance_start max_nodes mem mem_per_cpu mem_per_gpu name node_hours nodes "
      "ntasks os output_path partition partition_count partition_info qos qos_info script "
      "script_args submit_node time time_until_maintenance today uid untyped_gpus user "
      "user_accounts user_partitions user_qos workdir ";
  std::string dashed(name);
  std::ranges::replace(dashed, '_', '-');
  const Option* option = find_option(dashed);
  return std::ranges::count(split(reserved, ' '), name) > 0 || dashed.starts_with("site-") ||
         (option != nullptr &&
          by_release::option_names_are_reserved(option->availability.added.value_or(Release{})));
}

bool is_fact_group(const Policy& policy, std::string_view name) {
  if (std::ranges::any_of(policy.tables,
                          [name](const auto& table) { return table->name == name; })) {
    return true;
  }
  if (policy.site_facts.contains(name)) return false;
  const auto is_member = [name](const FactRow& row) {
    return row.name.size() > name.size() && row.name[name.size()] == '.' &&
           row.name.starts_with(name);
  };
  return std::ranges::any_of(all_facts(), is_member) && find_fact_row(name) == nullptr &&
         find_option(name) == nullptr;
}

Diagnostic unknown_fact(const Policy& policy, std::string_view name) {
  constexpr std::size_t longest_shown = 80;
  const bool dashed = name.starts_with('-');
  Diagnostic error{.message = fmt::format("unknown {} \"{}\"", dashed ? "option" : "fact",
                                          shortened(name, longest_shown))};
  if (policy.errors.size() >= most_suggestions) return error;
  for (const Option& option : all_options()) {
    if (name.size() == 2 && dashed && option.letter == name[1]) {
      error.hint = fmt::format("Write its long name, such as \"--{}\".", option.name);
      return error;
    }
  }
  if (const auto meant = nearest(name, fact_names(policy))) {
    error.hint = fmt::format("Did you mean \"{}\"?", *meant);
  } else if (dashed) {
    error.hint = "Another SPANK plugin's option must be in site.foreign_options.";
  }
  return error;
}

std::vector<std::string_view> options_behind(const Fact& fact) {
  if (fact.kind != Fact::Kind::row) return {fact.key};
  std::vector<std::string_view> options;
  for (const auto option : split(fact.details().options, ' ')) {
    if (std::ranges::find(options, option) == options.end()) options.push_back(option);
  }
  return options;
}

bool depends_on_options(const Fact& fact) {
  if (fact.kind != Fact::Kind::row || !fact.details().options.empty()) return true;
  if (fact.site() != nullptr) {
    return std::ranges::any_of(with_inputs({&fact}), [](const Fact* input) {
      return input->site() == nullptr && depends_on_options(*input);
    });
  }
  const auto question = fact.row->source.question;
  return fact.is_from_cluster_records() || (question && is_of_partition(*question));
}

}  // namespace spolicy
