// Reads from one of Lua's own error messages which operation was given a nil.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace spolicy {

// The innermost Lua function that was running.
struct LuaErrorPlace {
  std::string site_file;  // Its path. Empty for an expression.
  int line = 0;
  std::optional<std::string> library_function;  // Set if the error came from one that it called.
};

enum class LuaOperation : std::uint8_t {
  index,
  call,
  arithmetic,
  concatenate,
  length,
  compare,
  store_at_key,
  library_call,
};

// An operand as both the source and an error message can describe it.
struct LuaOperand {
  LuaOperation operation = LuaOperation::index;
  // Of the variable or field, or for a library call of the function. Empty if it is not known.
  std::string_view name;
  std::optional<int> argument;  // From 1.

  [[nodiscard]] bool may_be(const LuaOperand& other) const {
    return operation == other.operation &&
           (name.empty() || other.name.empty() || name == other.name) &&
           (!argument || !other.argument || argument == other.argument);
  }
};

// Nothing if the error is not about a nil operand. The result points into the arguments.
std::optional<LuaOperand> nil_operand(std::string_view message, const LuaErrorPlace& place);

}  // namespace spolicy
