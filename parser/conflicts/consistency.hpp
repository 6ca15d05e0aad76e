// The checks that a command makes on a component once it has read all of its options. Each returns
// the reason why the command refuses the component. See also exclusive_options.hpp.
#pragma once

#include <optional>
#include <string>

#include "parser/model/environment.hpp"
#include "parser/model/submission.hpp"

namespace spolicy {

// The checks that run before the post-option hook.
std::optional<std::string> find_conflict(const Component& component, Command command,
                                         Release release, const Environment& environment);

// The checks that run after that hook, while the command builds its request.
std::optional<std::string> find_late_conflict(const Component& component, Command command,
                                              Release release, const Environment& environment);

// Whether the command takes the component, but the job's steps may then be refused.
bool steps_are_refused(const Component& component, Release release);

}  // namespace spolicy
