// Compares what the filter and the policy have made of a job that both accept.
#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cli/compare/comparison.hpp"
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
  FieldMeanings(const LuaFields& fields, const AcceptedJob& job) : fields_(fields), job_(job) {}

  [[nodiscard]] std::string of(std::string_view name) const {
    std::string text = field_text(fields_, name);
    if (text.empty()) text = default_of(name);
    if (is_keyword(name, {"account", "qos"})) return lower_case(text);
    if (name == "partition") return in_order(text, ',', false);
    if (name == "licenses" || has_part(name, "tres")) return in_order(text, ',', true);
    if (name != "features" || text.find_first_of("|[(") != std::string::npos) return text;
    std::ranges::replace(text, ',', '&');
    return in_order(text, '&', false);
  }

 private:
  [[nodiscard]] std::string default_of(std::string_view name) const {
    UserAndCluster& site = job_.site;
    if (name == "partition") return site.text_answer(Question::default_partition).value_or("");
    if (name == "account") return field_text(job_.sent.fields, "default_account");
    if (name == "max_nodes") return field_text(fields_, "min_nodes");
    if (name == "time_limit") {
      auto time = site.text_answer(Question::default_time, of("partition"));
      if (!time) time = site.text_answer(Question::max_time, of("partition"));
      const auto minutes = time ? parse_time(*time) : std::nullopt;
      return !minutes ? "" : minutes->unlimited ? "UNLIMITED" : std::to_string(minutes->count);
    }
    if (name != "qos") return {};
    const UserAccounts* user = site.accounts();
    for (const Association& each :
         user != nullptr ? user->associations : std::vector<Association>()) {
      if (!each.partition && lower_case(each.account) == of("account")) return each.default_qos;
    }
    return site.text_answer(Question::default_qos).value_or("");
  }

  const LuaFields& fields_;
  const AcceptedJob& job_;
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

std::vector<Difference> changed_fields(const AcceptedJob& job) {
  LuaFields by_filter = job.sent.fields;
  LuaFields by_policy = job.rewritten.fields;
  std::map<std::string, Setters> changed;
  for (const auto& [name, value, place] : job.filtered.fields) {
    by_filter[name] = value;
    changed[name].place = place;
  }
  for (const auto& [name, value, place] : job.filtered.variables) {
    by_filter["$" + name] = value;
    changed["$" + name].place = place;
  }
  for (const Rewrite& rewrite : job.decision.rewrites) {
    // A site's option changes nothing in the job but its variables.
    if (!rewrite.applied || rewrite.option.starts_with("site-")) continue;
    List names = lua_fields_for(rewrite.option);
    if (names.empty()) {
      names = {shown_target(rewrite.option)};
      if (rewrite.change == Change::set) by_policy[names.front()] = rewrite.value.value_or("on");
    }
    for (const std::string& name : names) changed[name].rule = rewrite.rule;
  }
  std::vector<Difference> differences;
  for (const auto& [name, setters] : changed) {
    if (FieldMeanings(by_filter, job).of(name) == FieldMeanings(by_policy, job).of(name)) continue;
    differences.push_back(
        field_difference(name, setters, field_text(by_filter, name), field_text(by_policy, name)));
  }
  return differences;
}

}  // namespace spolicy
