// Reads a submission in one line of a test, and shows the result as text.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "parser/read.hpp"
#include "parser/values/text.hpp"

namespace spolicy::test {

// `line` is split at spaces, and may start with VARIABLE=value words.
inline Invocation invocation_of(std::string_view line, Release release = v22_05) {
  Invocation invocation{.release = release};
  for (const auto word : split(line, ' ')) {
    const bool assignment = invocation.argv.empty() && !command_named(word);
    (assignment ? invocation.environment.entries : invocation.argv).emplace_back(word);
  }
  invocation.command = command_named(invocation.argv.at(0)).value();
  return invocation;
}

// `lines` follow a #! line.
inline ParseResult result_of(const Invocation& invocation, const std::string& lines = "") {
  return read_submission(invocation, [&](const ScriptRequest&) { return "#!/bin/sh\n" + lines; });
}

// "time=5 hold : nodes=2", or the kind of result if it is not a Submission.
inline std::string summary(const ParseResult& result) {
  if (const auto* refusal = std::get_if<Refusal>(&result)) {
    return refusal->component == 0 ? "refused" : "refused at " + std::to_string(refusal->component);
  }
  if (std::holds_alternative<NoJob>(result)) return "no job";
  if (std::holds_alternative<TooHard>(result)) return "too hard";
  std::vector<std::string> components;
  for (const Component& component : std::get<Submission>(result).components) {
    std::vector<std::string> options;
    options.reserve(component.options.size());
    for (const GivenOption& given : component.options) {
      options.push_back(given.text ? given.name + "=" + *given.text : given.name);
    }
    components.push_back(join(options, " "));
  }
  return join(components, " : ");
}

inline std::string options_of(std::string_view line, const std::string& lines = "",
                              Release release = v22_05) {
  return summary(result_of(invocation_of(line, release), lines));
}

inline std::string options_of_script(const std::string& lines, Release release = v22_05) {
  return options_of("sbatch job.sh", lines, release);
}

inline Submission submission_of(std::string_view line, const std::string& lines = "") {
  return std::get<Submission>(result_of(invocation_of(line), lines));
}

}  // namespace spolicy::test
