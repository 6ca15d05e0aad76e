// The number in an option's value, such as the 4 of --gres=gpu:a100:4, and how to write another.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "parser/model/submission.hpp"
#include "parser/model/units.hpp"

namespace spolicy {

// It stands for an unlimited time or size. Slurm takes it as a number of minutes, MiB or tasks.
inline constexpr Count largest_option_number = Count{1} << 25;

enum class Direction : std::uint8_t { lower, raise };

struct OptionNumber {
  Count value;
  // The option's whole value with another number.
  std::function<std::string(Count)> with;
};

// In a list, it is that of the element named `element`, or else of the first. Nothing if the option
// holds no number.
std::optional<OptionNumber> number_in(const GivenOption& option, std::string_view element,
                                      Direction direction, Release release);

// The list without that element. Nothing if no other is left.
std::optional<std::string> without_element(const GivenOption& option, std::string_view element);

}  // namespace spolicy
