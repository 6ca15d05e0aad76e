// Changes a job's options as its user would: in the script, on the command line and in the
// environment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "parser/model/parse_result.hpp"
#include "spank/policy/model/rule.hpp"

namespace spolicy {

// By component and option.
using JobEdits = std::map<std::pair<std::size_t, std::string>, OptionChange>;

JobEdits with_changes(JobEdits edits, std::size_t component,
                      const std::vector<OptionChange>& changes);

enum class EditPlace : std::uint8_t { where_typed, command_line };

struct EditedInput {
  Invocation invocation;
  std::string script;
};

// `submission` was read from `invocation`. An edit that cannot be made in that place is left out or
// has no effect, so the caller must parse the result and check it.
EditedInput edited_input(const Invocation& invocation, const Submission& submission,
                         const JobEdits& edits, EditPlace place);

}  // namespace spolicy
