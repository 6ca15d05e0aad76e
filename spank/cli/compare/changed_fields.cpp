#include "spank/cli/compare/changed_fields.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <utility>

#include "parser/values/cursor.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cli/filter/job_fields.hpp"
#include "spank/cluster/model/cluster.hpp"

namespace spolicy {
namespace {

// Empty for a field that is not set.
std::string field_text(const LuaFields& fields, std::string_view name) {
  const auto found = fields.find(name);
  if (found == fields.end()) return {};
  if (const auto* text = std::get_if<std::string>(&found->second)) return *text;
  const auto* number = std::get_if<double>(&found->second);
  const bool is_unset =
      number == nullptr || *number == NO_VAL ||
      (*number == NO_VAL16 && !name.starts_with("min_mem") && !name.starts_with("time")) ||
      (*number == 0 && is_keyword(name, {"begin_time", "contiguous", "mail_type", "reboot"}));
  return is_unset ? "" : *number == INFINITE ? "UNLIMITED" : fmt::format("{:.0f}", *number);
}

// "gres/gpu=2" and "gres:gpu:2" are the same, and so are "matlab" and "matlab:1".
std::string with_plain_count(std::string_view element) {
  std::string plain(element);
  std::ranges::replace(plain, '=', ':');
  if (plain.starts_with("gres/")) plain[plain.find('/')] = ':';
  return plain.ends_with(":1") ? plain.substr(0, plain.size() - 2) : plain;
}

std::string in_order(const std::string& text, char separator, bool has_counts) {
  Names elements;
  for (const std::string_view each : split(text, separator)) {
    // From Slurm 23.11, the commands repeat --cpus-per-task there.
    if (has_counts && (each.starts_with("cpu=") || each.starts_with("cpu:"))) continue;
    elements.push_back(has_counts ? with_plain_count(each) : std::string(each));
  }
  sort_unique(elements);
  return join(elements, {&separator, 1});
}

// Two values with the same result give the same job. A field that is not set gets Slurm's default.
class FieldMeanings {
 public:
  FieldMeanings(const LuaFields& fields, UserAndCluster& site) : fields_(fields), site_(site) {}

  [[nodiscard]] std::string of(std::string_view name) const {
    std::string text = field_text(fields_, name);
    if (text.empty()) text = default_of(name);
    if (is_keyword(name, {"account", "qos"})) return lower_case(text);
    if (name == "partition") return in_order(text, ',', false);
    if (name == "licenses" || has_part(name, "tres")) return in_order(text, ',', true);
    if (name != "features") return text;
    std::ranges::replace(text, ',', '&');
    return text.find_first_of("|[(") == std::string::npos ? in_order(text, '&', false) : text;
  }

 private:
  [[nodiscard]] std::string default_of(std::string_view name) const {
    if (name == "partition") return site_.text_answer(Question::default_partition).value_or("");
    if (name == "account") return field_text(fields_, "default_account");
    if (name == "pn_min_cpus" || name == "cpus_per_task") return "1";
    if (name == "max_nodes") return field_text(fields_, "min_nodes");
    if (name == "time_limit") {
      auto time = site_.text_answer(Question::default_time, of("partition"));
      if (!time) time = site_.text_answer(Question::max_time, of("partition"));
      const auto minutes = time ? parse_time(*time) : std::nullopt;
      return !minutes ? "" : minutes->unlimited ? "UNLIMITED" : std::to_string(minutes->count);
    }
    if (name != "qos") return {};
    const UserAccounts* user = site_.accounts();
    for (const Association& each :
         user != nullptr ? user->associations : std::vector<Association>()) {
      if (!each.partition && lower_case(each.account) == of("account")) return each.default_qos;
    }
    return site_.text_answer(Question::default_qos).value_or("");
  }

  const LuaFields& fields_;
  UserAndCluster& site_;
};

// Who has set a field or a variable last.
struct Setters {
  std::optional<std::string> place;
  std::optional<std::string> rule;
};

Difference field_difference(const std::string& name, const Setters& setters,
                            const std::string& by_filter, const std::string& by_policy) {
  const auto did = [&name](bool has_set, const std::string& value) {
    if (value.empty())
      return fmt::format("{} {}{}", has_set ? "drops" : "leaves", name, has_set ? "" : " unset");
    return fmt::format("{} {} {} {}", has_set ? "sets" : "leaves", name, has_set ? "to" : "at",
                       value);
  };
  const auto& [place, rule] = setters;
  const std::string cause =
      place && rule ? fmt::format("{} differs between {} and {}", name, *place, *rule)
      : place       ? fmt::format("only the filter changes {}, at {}", name, *place)
                    : fmt::format("only the policy changes {}, by {}", name, rule.value());
  return {Difference::Kind::job_differs, cause, did(place.has_value(), by_filter),
          did(rule.has_value(), by_policy)};
}

}  // namespace

ChangedJob::ChangedJob(LuaFields its_fields, const Component& component)
    : fields(std::move(its_fields)) {
  for (const GivenOption& given : component.options) {
    if (lua_fields_for(given.name).empty())
      fields[shown_target(given.name)] = given.text.value_or("on");
  }
}

void ChangedJob::note_option(std::string_view option, const std::string& setter) {
  const List names = lua_fields_for(option);
  if (names.empty()) setters[shown_target(option)] = setter;
  for (const std::string& name : names) setters[name] = setter;
}

void ChangedJob::add_changes(const FilterResult& of_job_submit) {
  for (const auto& [name, value, place] : of_job_submit.fields) {
    fields[name] = value;
    setters[name] = place;
  }
  for (const auto& [name, value, place] : of_job_submit.variables) {
    fields["$" + name] = value;
    setters["$" + name] = place;
  }
}

void ChangedJob::add_changes(const Decision& decision) {
  for (const Rewrite& rewrite : decision.rewrites) {
    // A site's option changes nothing in the job but its variables.
    if (!rewrite.applied || rewrite.option.starts_with("site-")) continue;
    note_option(rewrite.option, rewrite.rule);
    if (variable_named(rewrite.option) && rewrite.value)
      fields[shown_target(rewrite.option)] = *rewrite.value;
  }
}

std::vector<Difference> changed_fields(const ChangedJob& by_filter, const ChangedJob& by_policy,
                                       UserAndCluster& site) {
  std::map<std::string, Setters> changed;
  for (const auto& [name, place] : by_filter.setters) changed[name].place = place;
  for (const auto& [name, rule] : by_policy.setters) changed[name].rule = rule;
  std::vector<Difference> differences;
  for (const auto& [name, setters] : changed) {
    const std::string one = FieldMeanings(by_filter.fields, site).of(name);
    const std::string other = FieldMeanings(by_policy.fields, site).of(name);
    if (one == other ||
        (name == "exc_nodes" && contains_hosts(one, other) && contains_hosts(other, one)))
      continue;
    differences.push_back(field_difference(name, setters, field_text(by_filter.fields, name),
                                           field_text(by_policy.fields, name)));
  }
  return differences;
}

LuaFields as_queued(LuaFields fields, UserAndCluster& site) {
  const auto fill_in = [&fields](const char* name, LuaField value) {
    if (field_text(fields, name).empty()) fields[name] = std::move(value);
  };
  for (const char* name : {"partition", "account", "qos"}) {
    if (std::string text = FieldMeanings(fields, site).of(name); !text.empty()) fill_in(name, text);
  }
  const auto of_partition = [&](Question question) {
    return site.text_answer(question, field_text(fields, "partition")).value_or("");
  };
  if (const auto time = parse_time(of_partition(Question::default_time)))
    fill_in("time_limit", time->unlimited ? INFINITE : static_cast<double>(time->count));
  if (field_text(fields, "min_mem_per_node").empty() &&
      field_text(fields, "min_mem_per_cpu").empty()) {
    const auto per_cpu = parse_memory(of_partition(Question::def_mem_per_cpu));
    const auto size = per_cpu ? per_cpu : parse_memory(of_partition(Question::def_mem_per_node));
    fields[per_cpu ? "min_mem_per_cpu" : "min_mem_per_node"] =
        static_cast<double>(size ? size->count : 0);
  } else {
    const auto flags = static_cast<std::uint64_t>(std::get<double>(fields["bitflags"]));
    fields["bitflags"] = static_cast<double>(flags | JOB_MEM_SET);
  }
  // Slurm records 0 for each CPU as all the memory of a node.
  if (field_text(fields, "min_mem_per_cpu") == "0")
    fields["min_mem_per_node"] = std::exchange(fields["min_mem_per_cpu"], {});
  for (const char* name : {"job_id", "min_nodes", "pn_min_cpus"}) fill_in(name, 1.0);
  for (const char* name : {"job_state", "max_nodes", "time_min"}) fill_in(name, 0.0);
  fill_in("nice", double{NICE_OFFSET});
  return fields;
}

}  // namespace spolicy
