// Writes words so that a shell, or sbatch in a directive, reads them back as they are.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spolicy {

// It adds quotes only where they are needed.
std::string shell_quoted(std::string_view word);
// "--name=value", or "--name" for no value.
std::string long_form(std::string_view name, const std::optional<std::string>& value);

}  // namespace spolicy
