// The function behind each lint. lints.cpp lists them with their names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parser/lints/lints.hpp"

namespace spolicy {

struct MessageAndHint {
  std::string message;
  std::string hint;
};

// A lint that looks at one option at a time.
using OptionCheck = std::optional<MessageAndHint>(const Submission&, const Component&,
                                                  const GivenOption&);

// Lines that look like directives, but that sbatch ignores.
std::vector<Mistake> find_misspelt_keywords(const Submission& submission);
std::vector<Mistake> find_indented_directives(const Submission& submission);
std::vector<Mistake> find_late_directives(const Submission& submission);
std::vector<Mistake> find_carriage_returns(const Submission& submission);

// Directives that something else overrides.
std::vector<Mistake> find_repeated_options(const Submission& submission);
std::vector<Mistake> find_pbs_bsub_overrides(const Submission& submission);
std::vector<Mistake> find_environment_overrides(const Submission& submission);
std::vector<Mistake> find_repeated_lists(const Submission& submission);
// The two values of an option as one list, if the user probably meant them to add up.
std::optional<std::string> joined_list(const GivenOption& earlier, const GivenOption& later);

// Values that are not what the user meant.
OptionCheck check_missing_value;
OptionCheck check_non_breaking_space;
OptionCheck check_stray_equals;
OptionCheck check_single_dash;
OptionCheck check_unexpanded_variable;
std::vector<Mistake> find_pasted_characters(const Submission& submission);
OptionCheck check_time_in_wrong_unit;
OptionCheck check_memory_without_unit;
OptionCheck check_time_like_a_clock;
OptionCheck check_zero_memory;
OptionCheck check_unreached_tasks_per_node;

// The job's files and its environment.
OptionCheck check_shared_array_log;
OptionCheck check_index_without_array;
OptionCheck check_bad_log_name;
std::vector<Mistake> find_unusable_paths(const Submission& submission, const SubmittingHost& host);
std::vector<Mistake> find_commas_in_exports(const Submission& submission,
                                            const SubmittingHost& host);
std::vector<Mistake> find_exports_without_all(const Submission& submission);
std::vector<Mistake> find_exports_that_reach_steps(const Submission& submission);

std::vector<Mistake> find_options_after_script(const Submission& submission);

}  // namespace spolicy
