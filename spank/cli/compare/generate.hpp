// Generates jobs from the options and values that the filter and the policy mention.
#pragma once

#include <functional>

#include "spank/cli/compare/generated_job.hpp"
#include "spank/cli/compare/mentions.hpp"

namespace spolicy {

struct Reach {
  bool is_new = false;  // Later jobs then build on it.
  bool is_accepted = false;
  bool is_last = false;   // The time has run out.
  List topics;            // Those that the filter or a rule has read there.
  std::string treatment;  // It is the same for two jobs that the filter has treated alike.
};

// What a filter may get beside submissions.
enum class OtherRequests : std::uint8_t { none, updates, steps };

// The same files always give the same jobs. Returns false if it stopped early, because they took
// too long or were too many.
bool generate_jobs(const Mentions& mentions, const std::vector<OptionList>& conditions,
                   const GeneratedJob& plain, OtherRequests others,
                   const std::function<Reach(const GeneratedJob&)>& try_job);

// Each is a script or a program, and its arguments.
std::vector<List> programs_for(const Mentioned& mentioned);

// Each is one way to ask for one value. A number is also tried one below and one above.
std::vector<OptionList> spellings_of(const std::string& topic, const Mentioned& mentioned);

// An option whose text ends in a number, such as --gres=gpu:a100:2.
struct NumberOption {
  std::string name;
  std::string prefix;
  Count number = 1;
  Count largest = 1;  // That is worth trying.

  [[nodiscard]] GivenOption with(Count other) const;
};
std::optional<NumberOption> number_option(const GivenOption& given);

}  // namespace spolicy
