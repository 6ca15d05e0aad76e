// One function for each row of the table of lints.
#pragma once

#include <vector>

#include "parser/lints/lints.hpp"

namespace spolicy {

// Lines that look like directives and are none.
std::vector<Mistake> find_misspelt_keywords(const Submission& submission);
std::vector<Mistake> find_indented_directives(const Submission& submission);
std::vector<Mistake> find_late_directives(const Submission& submission);

// Directives that lose to something else.
std::vector<Mistake> find_repeated_options(const Submission& submission);
std::vector<Mistake> find_foreign_overrides(const Submission& submission);
std::vector<Mistake> find_environment_overrides(const Submission& submission);

// Values that are not what the user meant.
std::vector<Mistake> find_missing_values(const Submission& submission);
std::vector<Mistake> find_non_breaking_spaces(const Submission& submission);
std::vector<Mistake> find_stray_equals(const Submission& submission);
std::vector<Mistake> find_single_dashes(const Submission& submission);
std::vector<Mistake> find_unexpanded_variables(const Submission& submission);

std::vector<Mistake> find_options_after_script(const Submission& submission);

}  // namespace spolicy
