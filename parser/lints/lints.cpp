#include "parser/lints/lints.hpp"

#include <array>

#include "parser/lints/finders.hpp"

namespace spolicy {
namespace {

constexpr auto lint_rows = std::to_array<Lint>({
    {"environment-override", "an environment variable overrides a directive",
     find_environment_overrides},
    {"foreign-directive", "a #PBS or #BSUB line overrides an #SBATCH line",
     find_pbs_bsub_overrides},
    {"indented-directive", "a directive does not start in the first column",
     find_indented_directives},
    {"late-directive", "a directive is below the first command", find_late_directives},
    {"missing-value", "an option without a value swallows the next directive", find_missing_values},
    {"misspelt-keyword", "a directive starts with #BATCH, #SBTACH or the like",
     find_misspelt_keywords},
    {"non-breaking-space", "a value holds a non-breaking space", find_non_breaking_spaces},
    {"option-after-script", "an option of sbatch follows the script's name",
     find_options_after_script},
    {"repeated-option", "two directives give an option different values", find_repeated_options},
    {"single-dash", "a long option has one dash, as in -exclusive", find_single_dashes},
    {"stray-equals", "a value starts with \"=\", as in -p=gpu", find_stray_equals},
    {"unexpanded-variable", "a directive holds $VARIABLE or ~, which stays as it is",
     find_unexpanded_variables},
});

}  // namespace

std::span<const Lint> all_lints() { return lint_rows; }

}  // namespace spolicy
