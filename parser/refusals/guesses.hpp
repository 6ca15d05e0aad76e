// What a user may have meant by an option's name or value. The caller tries each guess.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "parser/options/getopt.hpp"

namespace spolicy {

// Whether one word is a likely typo of the other. Case does not count.
bool is_typo_of(std::string_view typed, std::string_view word);

struct MeantNames {
  std::vector<const GetoptEntry*> options;  // The likeliest first.
  std::string cause;                        // Empty if Slurm takes the name.
};
// `name` has no dashes. One letter is a short option.
MeantNames meant_names(const std::string& name, std::span<const GetoptEntry> getopt_table,
                       const Invocation& invocation);

struct MeantOption {
  std::string name;
  std::optional<std::string> value;
  std::string cause;
};
// For an option with a value that Slurm refuses.
std::vector<MeantOption> meant_values(const std::string& name, const std::string& value);
// "--mem takes a whole number with the unit K, M, G or T, and not "lots"".
std::string describe_bad_value(const std::string& name, std::string_view value);

struct Retyped {
  std::vector<MeantOption> options;  // The likeliest first.
  std::string unknown_name;          // As typed, with its dashes.
  std::string cause;                 // For when no option works. It may be empty.
};
// Reads some words as a person would: "-time = 1 h" is --time=01:00:00.
Retyped retype(const std::string& words, bool is_directive, const Invocation& invocation);

}  // namespace spolicy
