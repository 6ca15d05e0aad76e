#include "spank/host/system/changing_lists.hpp"

#include <chrono>
#include <thread>

#include "spank/host/system/file_state.hpp"
#include "spank/host/system/policy_files.hpp"

namespace spolicy {
namespace {

bool may_be_unfinished(const std::optional<FileState>& state) {
  return state &&
         state->written_within(state->size == 0 ? empty_file_settles : changing_file_settles);
}

FileText read_when_finished(const std::string& path,
                            std::chrono::steady_clock::time_point deadline) {
  constexpr std::chrono::milliseconds pause{20};
  while (true) {
    const auto state = state_of_file(path);
    if (!may_be_unfinished(state)) {
      FileText text = read_regular_file(path);
      if (state_of_file(path) == state) return text;
    }
    if (std::chrono::steady_clock::now() >= deadline) return Failure{"it is being rewritten"};
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace

bool reread_changing_lists(const Policy& policy, PolicyCache& cache) {
  const auto deadline = std::chrono::steady_clock::now() + 2 * changing_file_settles;
  bool any = false;
  for (const auto& file : policy.referenced_files) {
    const FileContent* content = cache.content_if_read(*file);
    if (content == nullptr || !content->size()) continue;
    const auto state = state_of_file(file->path());
    if (!state || (state->size == content->size() && !may_be_unfinished(state))) continue;
    cache.replace(*file, read_when_finished(file->path(), deadline));
    any = true;
  }
  return any;
}

}  // namespace spolicy
