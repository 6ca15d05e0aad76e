// Writes a POSIX extended regular expression in PCRE2's syntax. PCRE2's own converter does not keep
// the meaning of a+?, a++, [[.a.]] or glibc's \w and \<.
#pragma once

#include <string>
#include <string_view>

namespace spolicy {

// The result has a callout after each repeat, where a long match can be stopped. Throws RuleFault,
// with no location, for the errors that PCRE2 would not find.
std::string posix_to_pcre2(std::string_view pattern);

}  // namespace spolicy
