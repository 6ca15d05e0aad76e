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

}  // namespace spolicy
