// The keys of each table of a policy.
#pragma once

#include <array>
#include <string_view>

namespace spolicy::keys {

inline constexpr auto top =
    std::to_array<std::string_view>({"version", "site", "option", "table", "fact", "rule", "test"});
inline constexpr auto site = std::to_array<std::string_view>(
    {"help_url", "mode", "notices", "audit", "default_partition", "foreign_options", "lua",
     "snapshot", "snapshot_max_age", "snapshot_shows_private", "explain_refusals",
     "look_up_defaults", "rewrite_in_controller"});
inline constexpr auto table = std::to_array<std::string_view>({"key", "columns", "rows", "file"});
inline constexpr auto fact = std::to_array<std::string_view>({"type", "lua", "help"});
inline constexpr auto option =
    std::to_array<std::string_view>({"help", "value", "match", "default"});
inline constexpr auto rule = std::to_array<std::string_view>(
    {"name", "when", "unless", "require", "limit", "forbid", "lint", "unset", "set", "default",
     "cap", "add", "exempt", "level", "must_hold", "message", "hint", "help"});
inline constexpr auto matcher =
    std::to_array<std::string_view>({"min", "max", "above", "below", "glob", "regex", "file"});
inline constexpr auto operand = std::to_array<std::string_view>({"lua", "first_fit"});
inline constexpr auto test = std::to_array<std::string_view>(
    {"run", "script", "update", "facts", "rejected_by", "warned_by", "says", "gets"});

}  // namespace spolicy::keys
