#include "parser/lints/lints.hpp"

#include <array>

#include "parser/lints/finders.hpp"

namespace spolicy {
namespace {

template <auto find>
std::vector<Mistake> in_text(const Submission& submission, const SubmittingHost& /*host*/) {
  return find(submission);
}

constexpr auto lint_rows = [] {
  using enum Lint::Since;
  return std::to_array<Lint>({
      {"array-log", later, in_text<find_shared_array_logs>},
      {"environment-override", first_release, in_text<find_environment_overrides>},
      {"export-comma", later, find_commas_in_exports},
      {"export-to-steps", later, in_text<find_exports_that_reach_steps>},
      {"export-without-all", later, in_text<find_exports_without_all>},
      {"foreign-directive", first_release, in_text<find_pbs_bsub_overrides>},
      {"indented-directive", first_release, in_text<find_indented_directives>},
      {"late-directive", first_release, in_text<find_late_directives>},
      {"log-name", later, in_text<find_bad_log_names>},
      {"memory-unit", later, in_text<find_memory_without_unit>},
      {"missing-value", first_release, in_text<find_missing_values>},
      {"misspelt-keyword", first_release, in_text<find_misspelt_keywords>},
      {"non-breaking-space", first_release, in_text<find_non_breaking_spaces>},
      {"option-after-script", first_release, in_text<find_options_after_script>},
      {"pasted-character", later, in_text<find_pasted_characters>},
      {"repeated-list", later, in_text<find_repeated_lists>},
      {"repeated-option", first_release, in_text<find_repeated_options>},
      {"single-dash", first_release, in_text<find_single_dashes>},
      {"stray-equals", first_release, in_text<find_stray_equals>},
      {"time-unit", later, in_text<find_times_in_wrong_unit>},
      {"unexpanded-variable", first_release, in_text<find_unexpanded_variables>},
      {"unusable-path", later, find_unusable_paths},
  });
}();

}  // namespace

std::span<const Lint> all_lints() { return lint_rows; }

}  // namespace spolicy
