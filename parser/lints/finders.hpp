// The function behind each lint. lints.cpp lists them with their names.
#pragma once

#include <vector>

#include "parser/lints/lints.hpp"

namespace spolicy {

// Lines that look like directives, but that sbatch ignores.
std::vector<Mistake> find_misspelt_keywords(const Submission& submission);
std::vector<Mistake> find_indented_directives(const Submission& submission);
std::vector<Mistake> find_late_directives(const Submission& submission);

// Directives that something else overrides.
std::vector<Mistake> find_repeated_options(const Submission& submission);
std::vector<Mistake> find_pbs_bsub_overrides(const Submission& submission);
std::vector<Mistake> find_environment_overrides(const Submission& submission);

// Values that are not what the user meant.
std::vector<Mistake> find_missing_values(const Submission& submission);
std::vector<Mistake> find_non_breaking_spaces(const Submission& submission);
std::vector<Mistake> find_stray_equals(const Submission& submission);
std::vector<Mistake> find_single_dashes(const Submission& submission);
std::vector<Mistake> find_unexpanded_variables(const Submission& submission);

std::vector<Mistake> find_options_after_script(const Submission& submission);

}  // namespace spolicy
