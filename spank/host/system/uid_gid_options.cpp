#include "spank/host/system/uid_gid_options.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>

#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

bool names_unknown_identity(const GivenOption& given) {
  if ((given.name != "uid" && given.name != "gid") || !given.text) return false;
  const auto [number, rest] = leading_number(*given.text);
  const bool numeric = number >= 0 && rest.empty();
  const auto id = static_cast<id_t>(number.value_or(0));
  if (given.name == "uid") {
    return getpwnam(given.text->c_str()) == nullptr && (!numeric || getpwuid(id) == nullptr);
  }
  return getgrnam(given.text->c_str()) == nullptr && (!numeric || getgrgid(id) == nullptr);
}

}  // namespace

ParseResult refuse_unknown_identity(ParseResult reading) {
  const auto* submission = std::get_if<Submission>(&reading);
  for (std::size_t index = 0; submission != nullptr && index < submission->components.size();
       ++index) {
    for (const GivenOption& given : submission->components[index].occurrences) {
      if (!names_unknown_identity(given)) continue;
      return Refusal{
          fmt::format("--{} names \"{}\", which is unknown here", given.name, *given.text), index};
    }
  }
  return reading;
}

}  // namespace spolicy
