// Reads the text of a table's cell as people and spreadsheets write it.
#pragma once

#include <optional>
#include <string_view>

#include "spank/policy/model/table.hpp"

namespace spolicy {

// Nothing for an empty cell. Throws RuleFault, with no location, if it is not of the column's type.
std::optional<Value> value_in_cell(const Column& column, std::string_view cell);

}  // namespace spolicy
