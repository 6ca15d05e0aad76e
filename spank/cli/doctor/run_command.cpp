#include "spank/cli/doctor/run_command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& each : strings) pointers.push_back(each.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::optional<std::string> output_of(std::vector<std::string> words,
                                     std::vector<std::string> environment) {
  const auto argv = null_terminated(words);
  const auto entries = null_terminated(environment);
  const int capture = memfd_create("output", MFD_CLOEXEC);
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, capture, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, capture, STDERR_FILENO);
  pid_t child = 0;
  std::optional<std::string> output;
  if (posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(),
                   environment.empty() ? environ : entries.data()) == 0) {
    waitpid(child, nullptr, 0);
    output.emplace(static_cast<std::size_t>(lseek(capture, 0, SEEK_END)), '\0');
    if (pread(capture, output->data(), output->size(), 0) < 0) output.reset();
  }
  posix_spawn_file_actions_destroy(&actions);
  close(capture);
  return output;
}

std::vector<std::string> environment_with(const std::string& slurm_conf) {
  constexpr std::array<std::string_view, 4> prefixes{"SLURM", "SBATCH_", "SALLOC_", "SRUN_"};
  std::vector<std::string> entries{"SLURM_CONF=" + slurm_conf};
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view entry = *next;
    if (std::ranges::none_of(prefixes, [entry](auto each) { return entry.starts_with(each); })) {
      entries.emplace_back(entry);
    }
  }
  return entries;
}

std::vector<std::string> lines_with(std::string_view output, std::string_view wanted) {
  std::vector<std::string> lines;
  for (const auto line : split(output, '\n')) {
    if (line.find(wanted) != std::string_view::npos) lines.emplace_back(trim(line));
  }
  return lines;
}

}  // namespace spolicy
