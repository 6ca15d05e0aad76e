// Options that exclude each other.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {

// The changes that clear the way for `option`. For --gres, `gres_name` says which element is meant.
std::vector<OptionChange> rivals_dropped(const Component& component, std::string_view option,
                                         std::optional<std::string_view> gres_name = std::nullopt);

}  // namespace spolicy
