#include "parser/script/directives.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <utility>

#include "parser/model/limits.hpp"
#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// For `length` bytes of the script from `start`.
Refusal refusal_at(std::string_view script, std::size_t start, std::size_t length,
                   Refusal::Kind kind, std::string reason) {
  const auto line = static_cast<std::size_t>(std::ranges::count(script.substr(0, start), '\n')) + 1;
  return {std::move(reason), kind, {{.origin = {Origin::Kind::directive, start, length, line}}}};
}

// Steps through a script line by line, and through each line word by word.
class ScriptScanner {
 public:
  ScriptScanner(std::string_view script, Release release)
      : script_(script),
        unread_{script},
        escapes_space_(by_release::directives_escape_space(release)) {}

  bool next_line() {
    if (unread_.done()) return false;
    line_.rest = unread_.take_field("\n");
    ++number_;
    return true;
  }
  [[nodiscard]] std::string_view rest_of_line() const { return line_.rest; }
  bool skip(std::string_view keyword) { return line_.skip(keyword); }

  bool at_hetjob_keyword() {
    line_.take_while(white_space);
    Cursor ahead = line_;
    return ahead.skip_keyword({"hetjob", "packjob"}) &&
           (ahead.done() || ahead.at_one_of(white_space));
  }

  // sbatch ignores the rest of the line after an empty word ("") or the word "hetjob".
  MaybeStop read_words(std::vector<Word>& words) {
    while (!at_hetjob_keyword()) {
      const std::size_t start = offset();
      const auto refuse = [&](std::size_t length, const char* reason) {
        return refusal_at(script_, start, length, Refusal::Kind::quote, reason);
      };
      if (line_.at_one_of(":")) return refuse(1, "no word of a directive may start with \":\"");
      auto text = take_word();
      if (!text) return refuse(offset() - start, "this quote is not closed");
      if (text->empty()) break;
      if (++word_count_ > max_words) {
        return TooHard{fmt::format("the directives have more than {} words", max_words)};
      }
      words.push_back({std::move(*text), start, offset() - start, number_});
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::size_t offset() const {
    return static_cast<std::size_t>(line_.rest.data() - script_.data());
  }

  // Returns nothing if a quote is left open.
  std::optional<std::string> take_word() {
    std::string word;
    std::string_view quote;
    const auto at_end = [&] {
      return line_.done() || (quote.empty() && line_.at_one_of(white_space));
    };
    while (!at_end() && !(quote.empty() && line_.at_one_of("#"))) {
      if (line_.skip("\\")) {
        if (!at_end() || (escapes_space_ && line_.at_one_of(" "))) word += line_.take(1);
      } else if (quote.empty() && line_.at_one_of("\"'")) {
        quote = line_.take(1);
      } else if (line_.skip(quote)) {
        quote = {};
      } else {
        word += line_.take(1);
      }
    }
    if (!quote.empty()) return std::nullopt;
    return word;
  }

  std::string_view script_;
  Cursor unread_;
  Cursor line_;
  bool escapes_space_;  // Before 24.05, an escaped space still ends an unquoted word.
  std::size_t number_ = 0;
  std::size_t word_count_ = 0;
};

// sbatch reads #PBS and #BSUB lines below commands too. It gives up after 100 lines that do not
// start with '#'.
std::optional<DirectiveWords> directives_of(Dialect dialect, std::string_view keyword,
                                            ScriptScanner scanner) {
  constexpr std::size_t max_other_lines = 100;
  std::optional<DirectiveWords> found;
  std::size_t other_lines = 0;
  while (other_lines <= max_other_lines && scanner.next_line()) {
    if (!scanner.rest_of_line().starts_with('#')) ++other_lines;
    if (!scanner.skip(keyword)) continue;
    if (!found) found = DirectiveWords{dialect};
    found->stop = scanner.read_words(found->words);
    if (found->stop) break;
  }
  return found;
}

}  // namespace

bool is_script_command(std::string_view line) {
  const auto text = trim(line);
  return !text.empty() && !text.starts_with('#');
}

MaybeStop check_script(std::string_view script) {
  const auto refuse = [script](std::size_t start, std::size_t length, const char* reason) {
    return refusal_at(script, start, length, Refusal::Kind::script, reason);
  };
  if (trim(script).empty()) return refuse(0, 0, "the script is empty");
  if (!script.starts_with("#!")) return refuse(0, 2, "the script does not start with #!");
  if (const auto at = script.find('\0'); at != std::string_view::npos)
    return refuse(at, 1, "the script holds a NUL byte");
  if (const auto at = script.find("\r\n"); at != std::string_view::npos)
    return refuse(at, 1, "the script has DOS line breaks (\\r\\n)");
  return std::nullopt;
}

std::vector<DirectiveWords> sbatch_directives(std::string_view script, Release release) {
  std::vector<DirectiveWords> components(1);
  ScriptScanner scanner(script, release);
  while (!components.back().stop && components.size() <= max_components && scanner.next_line()) {
    if (scanner.skip("#SBATCH") || scanner.skip("#SLURM")) {
      if (scanner.at_hetjob_keyword()) components.emplace_back();
      components.back().stop = scanner.read_words(components.back().words);
    } else if (is_script_command(scanner.rest_of_line())) {
      break;
    }
  }
  return components;
}

std::optional<DirectiveWords> pbs_or_bsub_directives(std::string_view script, Release release) {
  const ScriptScanner scanner(script, release);
  auto bsub = directives_of(Dialect::bsub, "#BSUB", scanner);
  if (bsub) return bsub;
  return directives_of(Dialect::pbs, "#PBS", scanner);
}

MaybeStop check_directives(const DirectiveWords& directives, const ParsedWords& parsed) {
  if (parsed.error) return *parsed.error;
  if (parsed.used == directives.words.size()) return std::nullopt;
  const Word& operand = directives.words[parsed.used];
  return Refusal{fmt::format("\"{}\" is not an option", operand.text), Refusal::Kind::operand,
                 blame_word(operand, parsed,
                            {.kind = Origin::Kind::directive, .dialect = directives.dialect})};
}

}  // namespace spolicy
