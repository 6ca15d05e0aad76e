#include "parser/options/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "parser/conflicts/exclusive_options.hpp"
#include "parser/conflicts/option_queries.hpp"
#include "parser/model/limits.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// The first writes all that the second does, and more.
constexpr std::array<std::array<std::string_view, 2>, 4> wider_options{{
    {"extra-node-info", "sockets-per-node"},
    {"extra-node-info", "cores-per-socket"},
    {"extra-node-info", "threads-per-core"},
    {"gpu-bind", "tres-bind"},
}};

void drop_undone_options(Component& component) {
  std::vector<std::string> undone;
  for (const GivenOption& given : component.options) {
    const auto other = option_sharing_storage(given.name);
    if (other && is_later(component, *other, given.name)) undone.push_back(given.name);
  }
  for (const std::string& name : undone) component.erase(name);
  for (const auto& [wider, narrower] : wider_options) {
    if (is_later(component, wider, narrower)) component.erase(narrower);
  }
}

// The command prints something and exits.
bool only_informs(const GivenOption& given) {
  if (given.name == "gres") return is_keyword(*given.text, {"help", "list"});
  return given.name == "help" || given.name == "usage" || given.name == "version" ||
         given.name == "autocomplete";
}

bool asks_for_no_mail(std::string_view types) {
  return std::ranges::any_of(split(types, ','),
                             [](auto type) { return is_keyword(type, {"none"}); });
}

}  // namespace

MaybeHalt Settings::set(GivenOption given) {
  if (++count_ > max_words)
    return TooHard{fmt::format("there are more than {} options", max_words)};
  if (const auto form = form_of(given.name)) {
    if (form->arity != Arity::required && given.text == "") given.text.reset();
    const Option& option = *find_option(given.name);
    const bool checked = release_ <= latest_known || option.type != ValueType::text;
    if (checked && !accepts(option, given.text, command_, release_)) {
      return Refusal{
          fmt::format("\"{}\" is not a valid --{}", given.text.value_or(""), given.name)};
    }
    if (only_informs(given)) return NoJob{fmt::format("--{} only prints text", given.name)};
  }
  if (given.name == "mail-type" && release_ < v25_05) {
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

MaybeHalt Settings::set_all(std::span<const GivenOption> options) {
  for (const GivenOption& given : options) {
    if (auto halt = set(given)) return halt;
  }
  return std::nullopt;
}

// A value with NONE adds no type, and takes none away.
void Settings::add_mail_types(GivenOption given) {
  const auto earlier = current_.text(given.name);
  if (earlier && asks_for_no_mail(*given.text)) {
    current_.occurrences.push_back(std::move(given));
    return;
  }
  if (!mail_wanted_) current_.erase(given.name);
  mail_wanted_ = !asks_for_no_mail(*given.text);
  extend(std::move(given), End::back);
}

void Settings::extend(GivenOption given, End end) {
  current_.occurrences.push_back(given);
  const auto earlier = std::ranges::find(current_.options, given.name, &GivenOption::name);
  if (earlier != current_.options.end()) {
    // In place, so that many additions take linear time.
    std::string& text = *earlier->text;
    text.insert(end == End::back ? text.size() : 0,
                end == End::back ? "," + *given.text : *given.text + ",");
    given.text = std::move(text);
  }
  current_.set(std::move(given));
}

void Settings::unset(std::string_view name) {
  std::erase(leftovers_, name);
  current_.erase(name);
  if (const auto other = option_sharing_storage(name)) current_.erase(*other);
}

Component Settings::finish_component() {
  drop_undone_options(current_);
  Component finished{current_.options, std::exchange(current_.occurrences, {})};
  drop_uninherited_options();
  return finished;
}

void Settings::finish_first_pass() {
  std::erase_if(current_.occurrences,
                [](const GivenOption& given) { return given.origin.from_later_group; });
  note_leftovers();
  drop_uninherited_options();
}

void Settings::note_leftovers() {
  for (const GivenOption& given : current_.options) {
    std::erase(leftovers_, given.name);
    if (!is_typed(current_, given.name)) leftovers_.push_back(given.name);
  }
}

Component Settings::with_leftovers() {
  note_leftovers();
  Component component{current_.options};
  for (const std::string& name : leftovers_) {
    if (current_.find(name) != nullptr) continue;
    component.options.push_back({name, std::nullopt, {Origin::Kind::environment}});
  }
  return component;
}

void Settings::drop_uninherited_options() {
  std::erase_if(current_.options, [this](const GivenOption& given) {
    const auto form = form_of(given.name);
    return form && form->scope == Scope::component;
  });
}

std::optional<Form> Settings::form_of(std::string_view name) const {
  const Option* option = find_option(name);
  if (option == nullptr) return std::nullopt;
  return spolicy::form_of(*option, command_, release_);
}

}  // namespace spolicy
