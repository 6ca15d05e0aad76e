// What each key of a policy means, and the shape of its value.
#pragma once

#include <span>
#include <string_view>

namespace spolicy {

struct KeySchema {
  std::string_view table;
  std::string_view key;
  std::string_view shape;  // A JSON Schema, or the name of one of the definitions.
  std::string_view description;
};

std::span<const KeySchema> all_key_schemas();

}  // namespace spolicy
