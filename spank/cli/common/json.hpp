// Formats the output of --json. Scripts rely on the keys, so a key is never renamed or removed.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace spolicy {

using Json = nlohmann::json;

// One line of ASCII. Bytes that are not valid UTF-8 become U+FFFD.
inline std::string json_line(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace spolicy
