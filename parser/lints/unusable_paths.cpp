// Paths that a job cannot use. A node may see other folders than this host, so each message says
// where it looked.
#include <fmt/core.h>

#include <algorithm>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

class PathChecker {
 public:
  PathChecker(const Submission& submission, const SubmittingHost& host)
      : submission_(submission), job_(submission.components.front()), host_(host) {}

  std::vector<Mistake> find() {
    // These run the job as another user, or where other folders are.
    for (const char* option : {"uid", "clusters", "container", "container-image"}) {
      if (job_.find(option) != nullptr) return {};
    }
    if (submission_.command == Command::salloc || !check_directory()) return mistakes_.take();
    if (submission_.command == Command::sbatch) {
      const GivenOption usual{"output", "slurm.out", {.kind = Origin::Kind::job_description}};
      const GivenOption* output = job_.find("output");
      const GivenOption* error = job_.find("error");
      if (check_log(output != nullptr ? *output : usual) && error != nullptr) check_log(*error);
      if (const GivenOption* input = job_.find("input")) check_input(*input);
    }
    return mistakes_.take();
  }

 private:
  // Something else may make the file or the folder before such a job starts.
  [[nodiscard]] bool starts_later() const {
    return job_.find("dependency") != nullptr || job_.find("begin") != nullptr;
  }

  [[nodiscard]] bool slurm_makes_folders() const {
    return by_release::makes_folders_for_logs(submission_.release);
  }

  // Another lint reports a variable in a directive.
  static bool is_literal(const GivenOption& given) {
    const std::string_view text = given.text ? std::string_view(*given.text) : "";
    return !text.empty() && !is_keyword(text, {"none"}) && !text.starts_with("/dev/") &&
           !text.starts_with('~') && text.find_first_of("$\\") == std::string_view::npos;
  }

  std::optional<PathState> state_of(const std::string& path, bool from_job_directory = true) {
    if (path.starts_with('/')) return host_.path(path);
    const std::string chdir(from_job_directory ? job_.text("chdir").value_or(".") : ".");
    const auto here = chdir.starts_with('/') ? "" : host_.directory();
    return here ? host_.path(fmt::format("{}/{}/{}", *here, chdir, path)) : std::nullopt;
  }

  void report(const GivenOption& given, std::string_view problem, std::string_view outcome,
              std::string hint) {
    mistakes_.add(
        {0, fmt::format("on this host, {}; if the job's node sees the same, {}", problem, outcome),
         std::move(hint), given.origin});
  }

  // Says whether the job's directory is usable, as far as is known.
  bool check_directory() {
    const GivenOption* chdir = job_.find("chdir");
    if (chdir == nullptr) return true;
    const auto state = is_literal(*chdir) ? state_of(*chdir->text, false) : std::nullopt;
    if (!state) return false;
    const bool is_missing = state->missing_names > 0 && state->is_folder && state->is_readable;
    if (state->missing_names == 0 && state->is_folder && state->is_readable) return true;
    // Slurm makes it along with the folder of the log, if the log is in it.
    const bool is_made = slurm_makes_folders() && submission_.command == Command::sbatch &&
                         state->is_writable && !job_.text("output").value_or("").starts_with('/');
    if (is_missing && (is_made || starts_later())) return false;
    const std::string name = in_quotes(*chdir->text);
    report(*chdir,
           is_missing ? "there is no folder " + name : name + " is no folder that you can enter",
           "the job fails or runs in /tmp",
           is_missing && state->is_writable ? make_first(*chdir->text) : "Change --chdir.");
    return false;
  }

  static std::string make_first(const std::string& folder) {
    const char* end_of_options = folder.starts_with('-') ? "-- " : "";
    return fmt::format("Run {} first.", in_quotes(fmt::format("mkdir -p {}{}", end_of_options,
                                                              shell_quoted(folder))));
  }

  // With the patterns that are known now filled in.
  std::string filled_in(std::string path) {
    for (const auto* pattern : {"%x", "%u"}) {
      const std::size_t at = folder_of(path).find(pattern);
      if (at == std::string::npos) continue;
      const auto value =
          pattern[1] == 'u' ? host_.user() : std::optional<std::string>(job_.text("job-name"));
      if (value) path.replace(at, 2, *value);
    }
    return path;
  }

  // Says whether it found nothing wrong.
  bool check_log(const GivenOption& given) {
    if (!is_literal(given)) return true;
    const std::string path = filled_in(*given.text);
    const std::string folder = folder_of(path);
    // A prolog may make /scratch/%j, but nothing makes such a folder in the user's own.
    const bool is_new_for_job = !path.starts_with('/') && has_part(folder, "%j");
    if (has_part(folder, "%") && !is_new_for_job) return true;
    const auto state = state_of(path);
    if (!state) return true;
    const auto fails = [&](const std::string& problem, std::string hint) {
      report(given, problem, "the job fails with no log", std::move(hint));
      return false;
    };
    const auto instead = [&](const std::string& other) {
      const std::string option = long_form(given.name, other);
      return was_typed_for_slurm(given.origin) ? write_instead(submission_, given.origin, option)
                                               : fmt::format("Use {}.", option);
    };
    if (path.ends_with('/') || (state->missing_names == 0 && state->is_folder)) {
      return fails(fmt::format("--{} names the folder {}", given.name, in_quotes(path)),
                   instead(*given.text + (path.ends_with('/') ? "%j.out" : "/%j.out")));
    }
    if (state->missing_names > 1 && starts_later()) return true;
    if (!state->is_writable || (state->missing_names > 0 && !state->is_folder)) {
      const std::string what = state->missing_names == 0 ? "to " + in_quotes(path)
                               : folder == "."           ? "in the job's directory"
                                                         : "in " + in_quotes(folder);
      return fails("you cannot write " + what,
                   fmt::format("Give --{} a path where you can write.", given.name));
    }
    if (state->missing_names <= 1 || slurm_makes_folders()) return true;
    const std::string chdir(path.starts_with('/') ? "" : job_.text("chdir").value_or(""));
    return fails(fmt::format("there is no folder {}", in_quotes(folder)),
                 is_new_for_job ? instead(given.name == "error" ? "%j.err" : "%j.out")
                                : make_first(chdir.empty() ? folder : chdir + "/" + folder));
  }

  void check_input(const GivenOption& given) {
    if (!is_literal(given) || has_part(*given.text, "%") || starts_later()) return;
    const auto state = state_of(*given.text);
    if (!state || (state->missing_names == 0 && state->is_readable && !state->is_folder)) return;
    report(given, fmt::format("{} is no file that you can read", in_quotes(*given.text)),
           "the job fails", "Change --input, or make that file first.");
  }

  const Submission& submission_;
  const Component& job_;
  const SubmittingHost& host_;
  MistakeList mistakes_;
};

}  // namespace

std::vector<Mistake> find_unusable_paths(const Submission& submission, const SubmittingHost& host) {
  return PathChecker(submission, host).find();
}

}  // namespace spolicy
