// Turns a tested fix into the hint and the underline of a finding or a cause.
#pragma once

#include "spank/policy/fixes/fix_tester.hpp"

namespace spolicy {

// `edits` is empty if no fix was found.
void put_fix_in_words(FixTester& tester, Finding& finding, const JobEdits& edits);
// With no edits, it searches for a fix to the cause's obstacle alone.
void put_fix_in_words(FixTester& tester, std::size_t component, Cause& cause, JobEdits edits);

}  // namespace spolicy
