// A process's environment, captured once as a value.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spolicy {

struct Environment {
  std::vector<std::string> entries;  // NAME=VALUE

  // The first entry of that name, as getenv finds it.
  [[nodiscard]] std::optional<std::string_view> get(std::string_view name) const {
    for (const std::string_view entry : entries) {
      if (entry.size() > name.size() && entry[name.size()] == '=' && entry.starts_with(name)) {
        return entry.substr(name.size() + 1);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(entries.size());
    for (const std::string& entry : entries) all.push_back(entry.substr(0, entry.find('=')));
    return all;
  }
};

}  // namespace spolicy
