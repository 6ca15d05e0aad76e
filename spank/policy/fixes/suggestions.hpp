// The changes that may mend one failed entry or one obstacle, the least drastic first. None of
// them is tried here.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "spank/cluster/fit/obstacle.hpp"
#include "spank/policy/facts/job.hpp"
#include "spank/policy/fixes/option_numbers.hpp"

namespace spolicy {

struct FixedChanges {
  std::vector<OptionChange> changes;
  enum class Kind : std::uint8_t {
    correction,  // The name that the user meant. It is right whatever else is wrong with the job.
    whole,
    first_step,   // The entry may then need a further fix.
    last_resort,  // It throws a request away, where a smaller one might do.
  };
  Kind kind = Kind::whole;
};

// The number in an option that the user gave, to be moved no further than it must.
struct NumberChange {
  std::string option;
  OptionNumber number;
  Direction direction;
  std::optional<Count> guess;  // Right if the fact is in proportion to the number.
  std::optional<Count> goal;   // The value that the fact must reach.
};

using Suggestion = std::variant<FixedChanges, NumberChange>;

// `rule` is null for the check of a site option.
std::vector<Suggestion> suggestions_for(Job& job, const Rule* rule, const FailedEntry& failed);
std::vector<Suggestion> suggestions_for(const Obstacle& obstacle, const Component& component,
                                        Release release);

// The parts that the files of suggestions share.
// Lowers the option to 1, as a first step where changing a single option is not enough.
void add_step_to_one(const GivenOption& given, const OptionNumber& number,
                     std::vector<Suggestion>& found);
void add_number_suggestions(Job& job, const FailedEntry& failed, const Fact& fact,
                            std::vector<Suggestion>& found);
// Sets the option, and drops the other ways to ask for the same thing.
std::vector<OptionChange> changes_to_set(const Job& job, std::string_view option,
                                         const std::optional<std::string>& value);
// The element of a list such as --gres that the fact counts.
std::string element_counted(const Fact& fact);

// A count, minutes or MiB. Nothing for another type.
std::optional<Count> number_of(const std::optional<Value>& value);

}  // namespace spolicy
