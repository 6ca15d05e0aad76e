// What `unset`, `set`, `default`, `cap` and `add` do to a component's options.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "parser/model/submission.hpp"
#include "parser/options/option_table.hpp"
#include "spank/policy/model/rule.hpp"

namespace spolicy {

// Slurm has no way to write the user's constraint together with the policy's.
struct Inexpressible {};
using EditResult = std::variant<std::vector<OptionChange>, Inexpressible>;

// Whether the edit changes nothing, whatever its value is.
bool changes_nothing(const Component& component, Edit::Verb verb, std::string_view option);
// Gives no changes if the component already has what the edit would set.
EditResult changes_for(const Component& component, Edit::Verb verb, const std::string& option,
                       const std::optional<std::string>& operand, Release release);
void apply_change(Component& component, const OptionChange& change, const std::string& rule);

// In any of the three commands.
bool exists_in_release(const Option& option, Release release);
// Why the plugin cannot change one of Slurm's options as if the user had typed it.
std::optional<std::string_view> why_not_rewritable(std::string_view option);
bool can_be_capped(std::string_view option);
bool can_be_added_to(std::string_view option);
// Why `operand` is no value for this edit, in any command that has the option.
std::optional<std::string> operand_error(Edit::Verb verb, std::string_view option,
                                         const std::optional<std::string>& operand,
                                         Release release);

}  // namespace spolicy
