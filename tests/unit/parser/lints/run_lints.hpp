// Runs every lint on a script in one line of a test.
#pragma once

#include <gmock/gmock.h>

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "parser/lints/lints.hpp"
#include "parser/read.hpp"
#include "parser/values/text.hpp"

namespace spolicy::test {

inline SubmittingHost unknown_host() {
  const auto unknown = [](const auto&... /*arguments*/) { return std::nullopt; };
  return {unknown, unknown, unknown, unknown};
}

// Each mistake as "LINT PLACE: HINT". The script starts with "#!/bin/bash" unless it has a "#!".
inline std::vector<std::string> mistakes_in(const std::string& body,
                                            std::string_view line = "sbatch job.sh",
                                            std::vector<std::string> variables = {},
                                            Release release = v24_11,
                                            const SubmittingHost& host = unknown_host()) {
  const auto words = split(line, ' ');
  const ParseResult result =
      read_submission({.command = command_named(words[0]).value(),
                       .release = release,
                       .argv = {words.begin(), words.end()},
                       .environment = {std::move(variables)}},
                      [&](const ScriptRequest&) {
                        return body.starts_with("#!/") ? body : "#!/bin/bash\n" + body;
                      });
  const auto& submission = std::get<Submission>(result);
  std::vector<std::string> found;
  for (const Lint& lint : all_lints()) {
    for (const Mistake& mistake : lint.find(submission, host)) {
      found.push_back(std::string(lint.name) + " " + to_text(mistake.origin, submission) + ": " +
                      mistake.hint);
    }
  }
  return found;
}

inline void expect_no_mistake(std::initializer_list<const char*> scripts) {
  for (const char* script : scripts) EXPECT_THAT(mistakes_in(script), testing::IsEmpty()) << script;
}

}  // namespace spolicy::test
