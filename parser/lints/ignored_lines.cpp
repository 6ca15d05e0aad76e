// Lines that were meant as directives, and that sbatch treats as comments.
#include <fmt/core.h>

#include <algorithm>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/lints/shell_lines.hpp"
#include "parser/options/option_queries.hpp"
#include "parser/script/directives.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

constexpr std::string_view directive_keyword = "#SBATCH";

// Steps through a script's lines, and collects those that would change the job as directives.
class IgnoredLines {
 public:
  explicit IgnoredLines(const Submission& submission)
      : submission_(submission),
        unread_{submission.script ? std::string_view(submission.script->text) : ""} {}

  bool next() {
    if (unread_.done()) return false;
    line_ = unread_.take_field("\n");
    ++number_;
    return true;
  }
  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] std::string_view unread() const { return unread_.rest; }
  [[nodiscard]] bool at_command() const { return is_script_command(line_); }

  // Records the current line as a mistake. The user sees `hint`, then "#SBATCH" and `options`.
  void report(std::string_view options, std::string_view message, std::string_view hint) {
    const std::string_view text = trim(line_);
    const Origin origin{
        .kind = Origin::Kind::directive,
        .start = static_cast<std::size_t>(text.data() - submission_.script->text.data()),
        .length = text.size(),
        .line = number_};
    if (!mistakes_.has_room_for(origin)) return;
    const std::string directive = fmt::format("{} {}", directive_keyword, trim(options));
    if (!would_change_job(directive)) return;
    const bool has_variable = has_part(options.substr(0, options.find(" #")), "$");
    const std::string_view caveat =
        has_variable ? " Write the value out: a directive does not expand variables." : "";
    mistakes_.add({0, std::string(message),
                   fmt::format("{} {}.{}", hint, in_quotes(directive), caveat), origin});
  }
  std::vector<Mistake> take() { return mistakes_.take(); }

 private:
  // False for prose, for a command that is commented out, and for options that the job already has.
  bool would_change_job(std::string_view directive) {
    const auto words = sbatch_directives(directive, submission_.release).front().words;
    if (words.empty() || !words[0].text.starts_with('-')) return false;
    if (getopt_table_.empty()) getopt_table_ = getopt_table_for({.release = submission_.release});
    const ParsedWords parsed = parse_words(words, getopt_table_, {});
    if (parsed.error) return words.size() <= 2;  // It may be a plugin's option and its value.
    if (parsed.used < words.size()) return false;
    const auto is_new = [this](const GivenOption& given) {
      const GivenOption* present = submission_.components.front().find(given.name);
      return present == nullptr || !same_value(*present, given);
    };
    return std::ranges::count(parsed.options, "wrap", &GivenOption::name) == 0 &&
           std::ranges::any_of(parsed.options, is_new);
  }

  const Submission& submission_;
  Cursor unread_;
  std::string_view line_;
  std::size_t number_ = 0;
  std::vector<GetoptEntry> getopt_table_;
  MistakeList mistakes_;
};

// "##SBATCH", "#!SBATCH" and "#xSBATCH" are not misspellings: users disable lines that way.
bool is_misspelt_keyword(std::string_view word) {
  if (word.starts_with(directive_keyword) || word == "#SLURM" || word.size() > 10) return false;
  if (!word.starts_with('#')) return word == "SBATCH" || word == "$SBATCH" || word == "!SBATCH";
  const std::string name = lower_case(word.substr(1));
  if (name == "sbatch" || name == "ssbatch" || name == "slurm") return true;
  return !name.ends_with("sbatch") && made_of(name, "abcdefghijklmnopqrstuvwxyz") &&
         edit_distance(name, "sbatch") <= (name.starts_with('s') ? 2 : 1);
}

}  // namespace

std::vector<Mistake> find_misspelt_keywords(const Submission& submission) {
  IgnoredLines lines(submission);
  while (lines.next()) {
    Cursor line{lines.line()};
    const std::string_view word = line.take(line.rest.find_first_of(" \t-"));
    if (is_misspelt_keyword(word)) {
      lines.report(line.rest, fmt::format("{} is not #SBATCH, so sbatch ignores this line", word),
                   "Write");
    }
    if (lines.at_command()) break;
  }
  return lines.take();
}

std::vector<Mistake> find_indented_directives(const Submission& submission) {
  IgnoredLines lines(submission);
  while (lines.next()) {
    Cursor line{lines.line()};
    // Text copied from a web page is often indented with non-breaking spaces.
    while (line.skip("\u00A0") || !line.take_while(white_space).empty()) {
    }
    if (line.rest != lines.line() && line.skip(directive_keyword)) {
      lines.report(line.rest, "this directive is indented, so sbatch ignores it",
                   "Start it in the first column:");
    } else if (lines.at_command()) {
      break;
    }
  }
  return lines.take();
}

std::vector<Mistake> find_late_directives(const Submission& submission) {
  IgnoredLines lines(submission);
  while (lines.next() && !lines.at_command()) {
  }
  if (!has_part(lines.unread(), directive_keyword)) return {};
  const std::string message =
      fmt::format("this directive is below the first command, on line {}, so sbatch ignores it",
                  lines.number());
  const std::string hint = fmt::format("Move it above line {}:", lines.number());
  const bool is_shell = is_shell_script(submission.script->text);
  ShellLines shell;
  do {
    Cursor line{trim(lines.line())};
    // In a script that is not for a shell, we cannot tell where a string ends, so stop here.
    if (!is_shell && lines.at_command() && line.rest.find_first_of("'\"{<") != std::string::npos) {
      break;
    }
    if (!shell.in_quoted_text()) {
      // Below a second "#!" or an "exit" is another script, or text that never runs.
      if (line.rest.starts_with("#!/") || Cursor{lines.line()}.take_field(" ;") == "exit") break;
      if (line.skip(directive_keyword)) lines.report(line.rest, message, hint);
    }
    shell.read(lines.line());
  } while (lines.next());
  return lines.take();
}

// A carriage return inside a command may be meant, as in a progress bar.
std::vector<Mistake> find_carriage_returns(const Submission& submission) {
  for (IgnoredLines lines(submission); lines.next() && !lines.at_command();) {
    const std::size_t at = lines.line().find('\r');
    if (at == std::string_view::npos) continue;
    const auto start =
        static_cast<std::size_t>(lines.line().data() - submission.script->text.data());
    return {{0,
             "this line ends in a carriage return alone, so sbatch takes the lines after it for a "
             "part of it",
             R"(Save the script with Unix line ends, as "tr '\r' '\n'" does.)",
             {Origin::Kind::directive, start + at, 1, lines.number()}}};
  }
  return {};
}

}  // namespace spolicy
