#include "parser/options/option_store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "parser/model/limits.hpp"
#include "parser/model/release_differences.hpp"
#include "parser/options/option_queries.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// The first of each pair also sets the second, so it overwrites an earlier value of that.
constexpr std::array<std::array<std::string_view, 2>, 4> options_that_set_another{{
    {"extra-node-info", "sockets-per-node"},
    {"extra-node-info", "cores-per-socket"},
    {"extra-node-info", "threads-per-core"},
    {"gpu-bind", "tres-bind"},
}};

// The command prints something and exits.
bool only_prints_text(const GivenOption& given) {
  if (given.name == "gres") return is_keyword(*given.text, {"help", "list"});
  return given.name == "help" || given.name == "usage" || given.name == "version" ||
         given.name == "autocomplete";
}

bool asks_for_no_mail(std::string_view types) {
  return std::ranges::any_of(split(types, ','),
                             [](auto type) { return is_keyword(type, {"none"}); });
}

}  // namespace

MaybeStop OptionStore::set(GivenOption given) {
  if (++options_read_ > max_words)
    return TooHard{fmt::format("there are more than {} options", max_words)};
  if (const auto traits = traits_of(given.name)) {
    if (traits->arity != Arity::required && given.text == "") given.text.reset();
    const Option& option = *find_option(given.name);
    // An unknown release may have new keywords, so only its numbers, times and sizes are checked.
    const bool checked = !by_release::is_unknown(release_) || option.type != ValueType::text;
    if (checked && !accepts(option, given.text, command_, release_)) return invalid_value(given);
    if (only_prints_text(given)) return NoJob{fmt::format("--{} only prints text", given.name)};
  }
  if (given.name == "mail-type" && by_release::mail_types_add_up(release_)) {
    add_mail_types(std::move(given));
  } else if (given.name == "accel-bind" || given.name == "mem-bind") {
    extend(std::move(given), End::back);
  } else {
    current_.occurrences.push_back(given);
    // A plain --requeue does not undo --requeue=expedite.
    if (given.name == "requeue" && !given.text) given.text = current_.text(given.name);
    current_.set(std::move(given));
  }
  return std::nullopt;
}

MaybeStop OptionStore::set_all(std::span<const GivenOption> options) {
  for (const GivenOption& given : options) {
    if (auto stop = set(given)) return stop;
  }
  return std::nullopt;
}

// Before 25.05, repeated --mail-type options add up. A later NONE leaves the earlier types alone.
void OptionStore::add_mail_types(GivenOption given) {
  const auto earlier = current_.text(given.name);
  if (earlier && asks_for_no_mail(*given.text)) {
    current_.occurrences.push_back(std::move(given));
    return;
  }
  if (!mail_wanted_) current_.erase(given.name);
  mail_wanted_ = !asks_for_no_mail(*given.text);
  extend(std::move(given), End::back);
}

void OptionStore::extend(GivenOption given, End end) {
  current_.occurrences.push_back(given);
  const auto earlier = std::ranges::find(current_.options, given.name, &GivenOption::name);
  if (earlier != current_.options.end()) {
    // The earlier text is moved, not copied, so that many additions take linear time.
    std::string& text = *earlier->text;
    text.insert(end == End::back ? text.size() : 0,
                end == End::back ? "," + *given.text : *given.text + ",");
    given.text = std::move(text);
  }
  current_.set(std::move(given));
}

void OptionStore::set_filter_default(GivenOption held) {
  const auto was_given = [this](const GivenOption& option) {
    return std::ranges::find(current_.occurrences, option.name, &GivenOption::name) !=
           current_.occurrences.end();
  };
  if (!traits_of(held.name)) return;
  if (was_given(held)) {
    if (held.name == "mail-type") add_filter_mail_types(held);
    return;
  }
  const GivenOption* inherited = current_.find(held.name);
  if (inherited != nullptr && same_value(*inherited, held)) return;
  if (held.name == "mail-type") mail_wanted_ = !asks_for_no_mail(held.text.value_or(""));
  current_.erase(held.name);
  current_.options.insert(std::ranges::find_if(current_.options, was_given), std::move(held));
}

// Before 25.05, Slurm adds the types of the directives to the filter's, and holds the sum.
void OptionStore::add_filter_mail_types(const GivenOption& held) {
  const auto given = std::ranges::find(current_.options, held.name, &GivenOption::name);
  if (!by_release::mail_types_add_up(release_) || given == current_.options.end() || !given->text ||
      !held.text)
    return;
  const std::string listed = "," + lower_case(*given->text) + ",";
  const bool has_all = has_part(listed, ",all,");
  for (const auto type : split(*held.text, ',')) {
    const bool is_in_all = !starts_with_keyword(type, {"time_limit", "array_tasks"});
    if (has_part(listed, "," + lower_case(type) + ",") || (has_all && is_in_all)) continue;
    given->text->append(",").append(type);
  }
}

void OptionStore::unset(std::string_view name) {
  std::erase(marked_as_set_, name);
  current_.erase(name);
  if (const auto other = shares_storage_with_(name)) current_.erase(*other);
}

Component OptionStore::finish_component() {
  drop_overwritten_options();
  Component finished{current_.options, std::exchange(current_.occurrences, {})};
  drop_uninherited_options();
  return finished;
}

void OptionStore::finish_first_pass() {
  std::erase_if(current_.occurrences,
                [](const GivenOption& given) { return given.origin.from_later_group; });
  update_marked_as_set();
  drop_uninherited_options();
}

void OptionStore::update_marked_as_set() {
  for (const GivenOption& given : current_.options) {
    std::erase(marked_as_set_, given.name);
    if (!is_typed(current_, given.name)) marked_as_set_.push_back(given.name);
  }
}

Component OptionStore::with_reset_options() {
  update_marked_as_set();
  Component component{current_.options};
  for (const std::string& name : marked_as_set_) {
    if (current_.find(name) != nullptr) continue;
    component.options.push_back({name, std::nullopt, {Origin::Kind::environment}});
  }
  return component;
}

void OptionStore::drop_overwritten_options() {
  std::vector<std::string> overwritten;
  for (const GivenOption& given : current_.options) {
    const auto other = shares_storage_with_(given.name);
    if (other && is_later(current_, *other, given.name)) overwritten.push_back(given.name);
  }
  for (const std::string& name : overwritten) current_.erase(name);
  for (const auto& [option, also_set] : options_that_set_another) {
    if (is_later(current_, option, also_set)) current_.erase(also_set);
  }
}

void OptionStore::drop_uninherited_options() {
  std::erase_if(current_.options, [this](const GivenOption& given) {
    const auto traits = traits_of(given.name);
    return traits && traits->scope == Scope::component;
  });
}

std::optional<OptionTraits> OptionStore::traits_of(std::string_view name) const {
  const Option* option = find_option(name);
  if (option == nullptr) return std::nullopt;
  return spolicy::traits_of(*option, command_, release_);
}

}  // namespace spolicy
