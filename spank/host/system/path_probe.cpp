#include "spank/host/system/path_probe.hpp"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <future>
#include <memory>

#include "spank/host/system/file_threads.hpp"

namespace spolicy {
namespace {

// It runs in a child that shares the memory of this process, so it allocates nothing.
std::optional<PathState> look_at_path(std::string& path) {
  PathState state;
  struct stat status {};
  while (stat(path.c_str(), &status) != 0) {
    if ((errno != ENOENT && errno != ENOTDIR && errno != EACCES) || path == "/") return {};
    path.resize(path.find_last_not_of('/') + 1);
    path.resize(std::max<std::size_t>(path.rfind('/'), 1));
    ++state.missing_names;
  }
  state.is_folder = S_ISDIR(status.st_mode);
  state.is_readable = access(path.c_str(), state.is_folder ? X_OK : R_OK) == 0;
  state.is_writable = access(path.c_str(), state.is_folder ? W_OK | X_OK : W_OK) == 0;
  return state;
}

// It is on the heap, since the compiler may drop what the child writes to a local variable.
struct PathQuestion {
  std::string path;
  std::optional<PathState> state;
  std::promise<void> answered;
};

// A process cannot end while one of its threads waits on some file systems, so a child looks. fork
// would copy the page tables, which takes a tenth of a submission's time.
void look_in_child(PathQuestion& question) {
  // The child only makes system calls, on a stack that waits for it.
  // NOLINTBEGIN(clang-analyzer-*,bugprone-unsafe-functions,cert-msc24-c,cert-msc33-c)
  const pid_t child = vfork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A tool that reads the command's output waits until every process has closed it.
    constexpr int most_inherited = 64;
    for (int descriptor = 0; descriptor < most_inherited; ++descriptor) close(descriptor);
    question.state = look_at_path(question.path);
    _exit(0);
  }
  // NOLINTEND(clang-analyzer-*,bugprone-unsafe-functions,cert-msc24-c,cert-msc33-c)
  if (child > 0) waitpid(child, nullptr, 0);
  question.answered.set_value();
}

}  // namespace

std::optional<PathState> PathProbe::state_of(const std::string& absolute_path) {
  const auto [place, is_new] = known_.try_emplace(absolute_path);
  if (is_new && time_left_.count() > 0 && absolute_path.size() < PATH_MAX) {
    const auto started = std::chrono::steady_clock::now();
    place->second = ask_child(absolute_path);
    time_left_ -= std::chrono::steady_clock::now() - started;
  }
  return place->second;
}

// vfork holds its caller until the child ends, so a thread calls it.
std::optional<PathState> PathProbe::ask_child(const std::string& path) const {
  const auto question = std::make_shared<PathQuestion>(PathQuestion{path});
  const auto answered = question->answered.get_future();
  const bool is_known = start_without_signals([question] { look_in_child(*question); }) &&
                        answered.wait_for(time_left_) == std::future_status::ready;
  return is_known ? question->state : std::nullopt;
}

}  // namespace spolicy
