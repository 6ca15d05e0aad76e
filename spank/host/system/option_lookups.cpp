#include "spank/host/system/option_lookups.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "spank/host/system/script_file.hpp"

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

bool names_missing_file(const GivenOption& given) {
  if (given.text.value_or("").empty()) return false;
  const bool is_list = given.name == "nodelist" || given.name == "exclude";
  const bool is_file =
      is_list ? has_part(*given.text, "/") : given.name == "nodefile" || given.name == "bbf";
  return is_file && access(given.text->c_str(), R_OK) != 0;
}

}  // namespace

ParseResult refuse_unknown_names(ParseResult reading) {
  const auto* submission = std::get_if<Submission>(&reading);
  for (std::size_t index = 0; submission != nullptr && index < submission->components.size();
       ++index) {
    const auto refuse = [index](const GivenOption& given, std::string_view problem) {
      return Refusal{fmt::format("--{} names \"{}\", which {}", given.name, *given.text, problem),
                     Refusal::Kind::other,
                     {given},
                     index};
    };
    for (const GivenOption& given : submission->components[index].occurrences) {
      if (names_unknown_identity(given)) return refuse(given, "is unknown here");
    }
    for (const GivenOption& given : submission->components[index].options) {
      if (names_missing_file(given)) return refuse(given, "is no file that you can read");
    }
  }
  return reading;
}

TrialHost trial_host(const Environment& environment) {
  // A trial must not consume a pipe, so a script that can be read only once counts as an empty one.
  const auto read_script = [&environment](const ScriptRequest& request) -> ScriptText {
    const ScriptFile file = find_script(request, environment);
    if (!file.path || (!file.regular && access(file.path->c_str(), F_OK) == 0))
      return "#!/bin/sh\n";
    return read_script_bytes(file).text();
  };
  return {read_script, refuse_unknown_names};
}

}  // namespace spolicy
