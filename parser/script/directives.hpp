// The words of a batch script's directives.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "parser/model/parse_result.hpp"
#include "parser/options/getopt.hpp"

namespace spolicy {

// All directives of a component form one list of words, so a value may be on the next line.
struct DirectiveWords {
  Dialect dialect = Dialect::sbatch;
  std::vector<Word> words;
  MaybeStop stop;  // An error that sbatch reports only when it reaches this component.
};

// The checks that sbatch makes on a script before it looks at any directive.
MaybeStop check_script(std::string_view script);

// Whether the line is neither blank nor a comment. sbatch reads no #SBATCH line below such a line.
bool is_script_command(std::string_view line);

// Returns one list for each component, and at least one. It stops after a list that has an error.
std::vector<DirectiveWords> sbatch_directives(std::string_view script, Release release);

// The #BSUB lines or, if there are none, the #PBS lines. They apply to every component.
std::optional<DirectiveWords> pbs_or_bsub_directives(std::string_view script, Release release);

// Refuses directives that hold a malformed option, or a word that is not an option.
MaybeStop check_directives(const DirectiveWords& directives, const ParsedWords& parsed);

}  // namespace spolicy
