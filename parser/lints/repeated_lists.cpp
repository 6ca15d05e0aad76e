// Options that take a list, and so look as if they add up when they are given twice.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

constexpr auto list_options =
    std::to_array<std::string_view>({"array", "constraint", "dependency", "exclude", "export",
                                     "gres", "licenses", "mail-type", "mail-user", "nodelist"});

// Whether `later` has something of each element of `earlier`, as "gpu:2" has of "gpu:1". The user
// then overrides it on purpose, perhaps because it comes from a shell alias.
bool overrides_on_purpose(const GivenOption& earlier, const GivenOption& later) {
  const bool by_name = earlier.name == "gres" || earlier.name == "licenses";
  const std::string kept = "," + lower_case(*later.text) + ",";
  if (has_part(kept, ",none,") || (earlier.name == "mail-type" && has_part(kept, ",all,"))) {
    return true;
  }
  return std::ranges::all_of(split(*earlier.text, ','), [&](std::string_view element) {
    const std::string name = "," + lower_case(by_name ? Cursor{element}.take_field(":") : element);
    return name == ",none" || has_part(kept, name + ",") || (by_name && has_part(kept, name + ":"));
  });
}

// Two directives are for the lint repeated-option, which leaves --mail-type alone.
bool is_for_this_lint(const Submission& submission, const GivenOption& earlier,
                      const GivenOption& later) {
  if (earlier.origin.kind != later.origin.kind) return false;
  if (later.name == "mail-type") return !by_release::mail_types_add_up(submission.release);
  return later.origin.kind == Origin::Kind::command_line;
}

}  // namespace

std::optional<std::string> joined_list(const GivenOption& earlier, const GivenOption& later) {
  constexpr std::size_t longest_compared = 4096;
  if (std::ranges::find(list_options, later.name) == list_options.end()) return std::nullopt;
  for (const GivenOption* each : {&earlier, &later}) {
    if (each->text.value_or("").empty() || each->text->size() > longest_compared) return {};
  }
  if (overrides_on_purpose(earlier, later)) return std::nullopt;
  return *earlier.text + (later.name == "constraint" ? "&" : ",") + *later.text;
}

std::vector<Mistake> find_repeated_lists(const Submission& submission) {
  MistakeList mistakes;
  for (std::size_t index = 0; index < submission.components.size(); ++index) {
    for (const std::string_view option : list_options) {
      std::optional<GivenOption> sum;
      const GivenOption* last = nullptr;
      bool loses_some = false;
      for (const GivenOption& given : submission.components[index].occurrences) {
        if (given.name != option || !was_typed_for_slurm(given.origin)) continue;
        const bool counts = sum && is_for_this_lint(submission, *sum, given);
        const auto joined = counts ? joined_list(*sum, given) : std::nullopt;
        loses_some = joined.has_value();
        sum = {given.name, joined ? joined : given.text, given.origin};
        last = &given;
      }
      if (!loses_some) continue;
      mistakes.add({index,
                    fmt::format("--{} is given more than once, and only the last counts", option),
                    fmt::format("Give it once: {}.", in_quotes(long_form(option, sum->text))),
                    last->origin});
    }
  }
  return mistakes.take();
}

}  // namespace spolicy
