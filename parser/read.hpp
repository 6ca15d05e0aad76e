// The parser's entry point: from argv, environment and script to a Submission.
#pragma once

#include <optional>
#include <string>

#include "parser/model/parse_result.hpp"
#include "parser/options/option_table.hpp"

namespace spolicy {

// Why the command would refuse `changed`, a rewritten copy of the component `original`. Returns
// nothing if it would accept `changed`, or would refuse `original` too.
std::optional<std::string> find_new_conflict(const Submission& submission,
                                             const Component& original, const Component& changed);

ParseResult read_submission(const Invocation& invocation, const ScriptReader& read_script);

}  // namespace spolicy
