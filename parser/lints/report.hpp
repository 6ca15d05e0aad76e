// What the lints share: collecting mistakes, and quoting and correcting what the user typed.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/lints/lints.hpp"

namespace spolicy {

// The first few mistakes of one kind, each place once: several components may share a line.
class Mistakes {
 public:
  [[nodiscard]] bool wants(const Origin& origin) const;
  void add(Mistake mistake);
  std::vector<Mistake> take() { return std::move(found_); }

 private:
  std::vector<Mistake> found_;
};

struct Advice {
  std::string message;
  std::string hint;
};

// Asks `judge` about each option that the user typed: those of Component::options that take
// effect, or all of Component::occurrences.
std::vector<Mistake> judge_typed_options(const Submission& submission,
                                         std::vector<GivenOption> Component::*list,
                                         std::optional<Advice> (*judge)(const Submission&,
                                                                        const GivenOption&));

bool is_sbatch_directive(const Origin& origin);
// "60" and "1:00:00" are one value of --time.
bool same_value(const GivenOption& one, const GivenOption& other);

// The option as it stands in the script, or its first word on the command line.
std::string_view as_typed(const Submission& submission, const Origin& origin);
// In double quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);
// "--name=value", with the quotes that a directive or a shell needs.
std::string long_form(std::string_view name, const std::optional<std::string>& value);
// A hint to write `option` in place of what is at `origin`, with the rest of its line.
std::string write_instead(const Submission& submission, const Origin& origin,
                          std::string_view option);

}  // namespace spolicy
