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
  using enum Lint::Kind;
  return std::to_array<Lint>({
      {"array-log", guess, in_text<find_shared_array_logs>},
      {"environment-override", certain, in_text<find_environment_overrides>},
      {"export-comma", guess, find_commas_in_exports},
      {"export-to-steps", guess, in_text<find_exports_that_reach_steps>},
      {"export-without-all", guess, in_text<find_exports_without_all>},
      {"foreign-directive", certain, in_text<find_pbs_bsub_overrides>},
      {"indented-directive", certain, in_text<find_indented_directives>},
      {"late-directive", certain, in_text<find_late_directives>},
      {"log-name", guess, in_text<find_bad_log_names>},
      {"memory-unit", guess, in_text<find_memory_without_unit>},
      {"missing-value", certain, in_text<find_missing_values>},
      {"misspelt-keyword", certain, in_text<find_misspelt_keywords>},
      {"non-breaking-space", certain, in_text<find_non_breaking_spaces>},
      {"option-after-script", certain, in_text<find_options_after_script>},
      {"pasted-character", guess, in_text<find_pasted_characters>},
      {"repeated-list", guess, in_text<find_repeated_lists>},
      {"repeated-option", certain, in_text<find_repeated_options>},
      {"single-dash", certain, in_text<find_single_dashes>},
      {"stray-equals", certain, in_text<find_stray_equals>},
      {"time-unit", guess, in_text<find_times_in_wrong_unit>},
      {"unexpanded-variable", certain, in_text<find_unexpanded_variables>},
      {"unusable-path", guess, find_unusable_paths},
  });
}();

}  // namespace

std::span<const Lint> all_lints() { return lint_rows; }

}  // namespace spolicy
