#include "parser/values/quoting.hpp"

#include <algorithm>

namespace spolicy {
namespace {

bool needs_no_quotes(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') ||
         std::string_view("%+,-./:=@_").find(letter) != std::string_view::npos;
}

}  // namespace

std::string shell_quoted(std::string_view word) {
  // zsh expands a word that starts with "=".
  if (!word.empty() && word.front() != '=' && std::ranges::all_of(word, needs_no_quotes)) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char letter : word) {
    // sbatch takes a backslash for an escape even between single quotes.
    quoted += letter == '\'' ? R"('"'"')" : letter == '\\' ? R"('\\')" : std::string(1, letter);
  }
  return quoted + "'";
}

std::string long_form(std::string_view name, const std::optional<std::string>& value) {
  const std::string option = "--" + std::string(name);
  return value ? option + "=" + (value->empty() ? "" : shell_quoted(*value)) : option;
}

}  // namespace spolicy
