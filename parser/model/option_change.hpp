// What a rewrite or a fix does to one option of a job, or to one of its variables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace spolicy {

enum class Change : std::uint8_t { set, unset };

struct OptionChange {
  std::string option;
  Change change = Change::set;
  std::optional<std::string> value;  // None for a flag.
  friend bool operator==(const OptionChange&, const OptionChange&) = default;
};

// No value drops the option.
inline OptionChange change_to(std::string option, std::optional<std::string> value) {
  const Change change = value ? Change::set : Change::unset;
  return {std::move(option), change, std::move(value)};
}

}  // namespace spolicy
