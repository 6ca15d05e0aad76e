// When a rewrite sets an option, it drops the other ways to ask for the same thing.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {

// The changes that drop the alternatives to `option`, such as --mem-per-cpu for --mem. For --gres,
// `gres_name` says which element is being set.
std::vector<OptionChange> drop_exclusive_options(
    const Component& component, std::string_view option,
    std::optional<std::string_view> gres_name = std::nullopt);

// The same for each element of a --tres-per-task, such as --cpus-per-task for "cpu=2".
std::vector<OptionChange> drop_alternatives_to_tres(const Component& component,
                                                    std::string_view tres);

}  // namespace spolicy
