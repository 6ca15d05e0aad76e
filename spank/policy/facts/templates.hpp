// Fills {fact} into a policy's text. The filled-in text is not searched for more braces.
#pragma once

#include <optional>
#include <string>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

// For a rewrite: nothing if a fact is absent.
MaybeKnown<std::optional<std::string>> fill_value(Job& job, const Template& text);
// For a message: a fact that is absent or unknown shows as "none".
std::string fill_message(Job& job, const Template& text);
// Nothing if it names a fact.
std::optional<std::string> plain_text(const Template& text);

}  // namespace spolicy
