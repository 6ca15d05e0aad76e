#include "parser/lints/lints.hpp"

#include <array>
#include <utility>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"

namespace spolicy {
namespace {

template <auto find>
std::vector<Mistake> in_text(const Submission& submission, const SubmittingHost& /*host*/) {
  return find(submission);
}

// Calls `check` for each typed option that has a value. `list` is Component::options for those that
// take effect, or Component::occurrences to include the overridden ones.
template <OptionCheck check, auto list = &Component::options>
std::vector<Mistake> in_options(const Submission& submission, const SubmittingHost& /*host*/) {
  MistakeList mistakes;
  for (std::size_t index = 0; index < submission.components.size(); ++index) {
    for (const GivenOption& given : submission.components[index].*list) {
      const bool typed = given.origin.kind == Origin::Kind::command_line ||
                         given.origin.kind == Origin::Kind::directive;
      if (!typed || !given.text || !mistakes.has_room_for(given.origin)) continue;
      if (auto found = check(submission, submission.components[index], given)) {
        mistakes.add({index, std::move(found->message), std::move(found->hint), given.origin});
      }
    }
  }
  return mistakes.take();
}

constexpr auto lint_rows = [] {
  using enum Lint::Kind;
  return std::to_array<Lint>({
      {"array-log", guess, in_options<check_shared_array_log>},
      {"carriage-return", guess, in_text<find_carriage_returns>},
      {"clock-time", guess, in_options<check_time_like_a_clock>},
      {"environment-override", certain, in_text<find_environment_overrides>},
      {"export-comma", guess, find_commas_in_exports},
      {"export-to-steps", guess, in_text<find_exports_that_reach_steps>},
      {"export-without-all", guess, in_text<find_exports_without_all>},
      {"foreign-directive", certain, in_text<find_pbs_bsub_overrides>},
      {"indented-directive", certain, in_text<find_indented_directives>},
      {"index-without-array", guess, in_options<check_index_without_array>},
      {"late-directive", certain, in_text<find_late_directives>},
      {"log-name", guess, in_options<check_bad_log_name>},
      {"memory-unit", guess, in_options<check_memory_without_unit>},
      {"missing-value", certain, in_options<check_missing_value, &Component::occurrences>},
      {"misspelt-keyword", certain, in_text<find_misspelt_keywords>},
      {"non-breaking-space", certain, in_options<check_non_breaking_space>},
      {"option-after-script", certain, in_text<find_options_after_script>},
      {"pasted-character", guess, in_text<find_pasted_characters>},
      {"repeated-list", guess, in_text<find_repeated_lists>},
      {"repeated-option", certain, in_text<find_repeated_options>},
      {"single-dash", certain, in_options<check_single_dash, &Component::occurrences>},
      {"stray-equals", certain, in_options<check_stray_equals>},
      {"tasks-per-node", guess, in_options<check_unreached_tasks_per_node>},
      {"time-unit", guess, in_options<check_time_in_wrong_unit>},
      {"unexpanded-variable", certain, in_options<check_unexpanded_variable>},
      {"unusable-path", guess, find_unusable_paths},
      {"zero-memory", guess, in_options<check_zero_memory>},
  });
}();

}  // namespace

std::span<const Lint> all_lints() { return lint_rows; }

}  // namespace spolicy
