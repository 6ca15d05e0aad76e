// The function behind each lint. lints.cpp lists them with their names.
#pragma once

#include <optional>
#include <string>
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
std::vector<Mistake> find_repeated_lists(const Submission& submission);
// The two values of an option as one list, if the user probably meant them to add up.
std::optional<std::string> joined_list(const GivenOption& earlier, const GivenOption& later);

// Values that are not what the user meant.
std::vector<Mistake> find_missing_values(const Submission& submission);
std::vector<Mistake> find_non_breaking_spaces(const Submission& submission);
std::vector<Mistake> find_stray_equals(const Submission& submission);
std::vector<Mistake> find_single_dashes(const Submission& submission);
std::vector<Mistake> find_unexpanded_variables(const Submission& submission);
std::vector<Mistake> find_pasted_characters(const Submission& submission);
std::vector<Mistake> find_times_in_wrong_unit(const Submission& submission);
std::vector<Mistake> find_memory_without_unit(const Submission& submission);

// The job's files and its environment.
std::vector<Mistake> find_shared_array_logs(const Submission& submission);
std::vector<Mistake> find_bad_log_names(const Submission& submission);
std::vector<Mistake> find_unusable_paths(const Submission& submission, const SubmittingHost& host);
std::vector<Mistake> find_commas_in_exports(const Submission& submission,
                                            const SubmittingHost& host);
std::vector<Mistake> find_exports_without_all(const Submission& submission);
std::vector<Mistake> find_exports_that_reach_steps(const Submission& submission);

std::vector<Mistake> find_options_after_script(const Submission& submission);

}  // namespace spolicy
