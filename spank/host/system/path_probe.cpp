#include "spank/host/system/path_probe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstddef>
#include <memory>
#include <tuple>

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

// A tool that reads the command's output waits until every process has closed it.
void close_all_but(int kept) {
  constexpr int most_inherited = 64;
  for (int descriptor = 0; descriptor < most_inherited; ++descriptor) {
    if (descriptor != kept) close(descriptor);
  }
}

// All the memory that the child writes.
struct ProbeChild {
  std::string path;
  int to_parent;
  std::array<std::byte, std::size_t{1} << 16U> stack;

  static int run(void* self) {
    ProbeChild& child = *static_cast<ProbeChild*>(self);
    close_all_but(child.to_parent);
    const auto state = look_at_path(child.path);
    return state && write(child.to_parent, &*state, sizeof *state) > 0 ? 0 : 1;
  }

  // fork would copy the page tables, which takes a tenth of a submission's time. No handler of the
  // command's may run in the child, so it gets no signal.
  pid_t start() {
    sigset_t all{};
    sigset_t before{};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t id = clone(run, stack.data() + stack.size(), CLONE_VM | SIGCHLD, this);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return id;
  }
};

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

// A thread would not do: a process cannot end while one of its threads waits on some file systems.
std::optional<PathState> PathProbe::ask_child(const std::string& path) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  const auto [from_child, to_parent] = ends;
  auto memory = std::make_unique_for_overwrite<ProbeChild>();
  memory->path = path;
  memory->to_parent = to_parent;
  const pid_t child = memory->start();
  close(to_parent);
  pollfd answer{.fd = from_child, .events = POLLIN};
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(time_left_);
  const bool has_ended = child > 0 && poll(&answer, 1, static_cast<int>(wait.count())) == 1;
  PathState state;
  const bool is_known = has_ended && read(from_child, &state, sizeof state) == sizeof state;
  close(from_child);
  if (has_ended) {
    waitpid(child, nullptr, 0);
  } else if (child > 0) {
    kill(child, SIGKILL);
    // The system call in which the child hangs may yet write its result there.
    std::ignore = memory.release();
  }
  return is_known ? std::optional(state) : std::nullopt;
}

}  // namespace spolicy
