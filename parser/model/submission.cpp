#include "parser/model/submission.hpp"

#include <algorithm>
#include <utility>

namespace spolicy {

const GivenOption* Component::find(std::string_view name) const {
  const auto found = std::find_if(options.begin(), options.end(),
                                  [name](const GivenOption& given) { return given.name == name; });
  return found == options.end() ? nullptr : &*found;
}

std::optional<std::string_view> Component::text(std::string_view name) const {
  const GivenOption* given = find(name);
  if (given == nullptr || !given->text) return std::nullopt;
  return *given->text;
}

void Component::set(GivenOption given) {
  erase(given.name);
  options.push_back(std::move(given));
}

bool Component::erase(std::string_view name) {
  return std::erase_if(options, [name](const GivenOption& given) { return given.name == name; }) >
         0;
}

std::string to_text(const Origin& origin, const Submission& submission) {
  switch (origin.kind) {
    case Origin::Kind::directive:
      return (submission.script ? submission.script->name : "script") + ":" +
             std::to_string(origin.line);
    case Origin::Kind::environment:
      return "$" + origin.name;
    case Origin::Kind::cli_filter:
      return "cli_filter (" + origin.name + ")";
    case Origin::Kind::policy:
      return "rule " + origin.name;
    case Origin::Kind::job_description:
      return "job description";
    case Origin::Kind::command_line:
      break;
  }
  return "command line";
}

}  // namespace spolicy
