// The values that an entry allows for one job, for a message and for a fix.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

struct Choices {
  List nearest;           // At most a dozen, the likeliest first if there are more.
  std::size_t count = 0;  // Of all.
  // Whether the user's value looks like a typo for one of them. That one is then the first.
  bool has_typo = false;
};

// Its values, those of the facts that it names, and the lines of its file. A pattern gives none.
Choices choices_for(Job& job, const Entry& entry, std::string_view users_value);

// '"a", "b" or "c"', "like gpu-*", 'listed in projects.txt, such as "ab12"'.
std::string describe_choices_for(Job& job, const Entry& entry, std::string_view users_value);

}  // namespace spolicy
