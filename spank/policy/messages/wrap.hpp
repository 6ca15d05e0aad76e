// Breaks a sentence into lines between its words.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace spolicy {

// The number of characters in UTF-8 text.
std::size_t width_of(std::string_view text);

// `text` starts at column `start`, and its later lines at column `indent`. Quoted text stays on one
// line if it fits, so that it can be copied. With no width, the text stays as it is.
std::string wrapped(std::string_view text, std::size_t start, std::size_t indent,
                    std::optional<std::size_t> width);

}  // namespace spolicy
