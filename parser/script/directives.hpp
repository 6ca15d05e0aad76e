// The words of a batch script's directives.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "parser/model/parse_result.hpp"
#include "parser/options/words.hpp"

namespace spolicy {

// All directives of a component form one list, so a value may stand on the next line.
struct DirectiveWords {
  Dialect dialect = Dialect::sbatch;
  std::vector<Word> words;
  MaybeHalt halt;  // Slurm reports it on reaching this component.
};

// What sbatch refuses a script for before it looks at any directive.
MaybeHalt check_script(std::string_view script);

// One list for each component, and at least one. It ends with the first list that halts.
std::vector<DirectiveWords> sbatch_directives(std::string_view script, Release release);

// The #BSUB lines or, if there are none, the #PBS lines. They apply to every component.
std::optional<DirectiveWords> foreign_directives(std::string_view script, Release release);

// A word that is no option, or is left over.
MaybeHalt check_directives(const DirectiveWords& directives, const ParsedWords& parsed);

}  // namespace spolicy
