// What the lints share: collecting mistakes, and quoting and correcting what the user typed.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/lints/lints.hpp"
#include "parser/values/quoting.hpp"

namespace spolicy {

inline constexpr std::string_view variable_letters =
    "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

// Collects the first few mistakes of one lint. A place is reported once, even if several components
// share its line.
class MistakeList {
 public:
  // Whether add() would keep a mistake at this place. It lets a lint skip costly work.
  [[nodiscard]] bool has_room_for(const Origin& origin) const;
  void add(Mistake mistake);
  std::vector<Mistake> take() { return std::move(found_); }

 private:
  std::vector<Mistake> found_;
};

bool is_sbatch_directive(const Origin& origin);
// On the command line or in an #SBATCH line.
bool was_typed_for_slurm(const Origin& origin);
bool is_other_plugins_option(const GivenOption& given);

// The option as it stands in the script, or its first word on the command line.
std::string_view as_typed(const Submission& submission, const Origin& origin);
// The first "$NAME", "${...}" or "$(...)".
std::optional<std::string_view> first_expansion(std::string_view value);

// In double quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);
// A hint that shows the line with `option` in place of the text at `origin`.
std::string write_instead(const Submission& submission, const Origin& origin,
                          std::string_view option);

}  // namespace spolicy
