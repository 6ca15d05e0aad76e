// Runs work on files in other threads, so that slurmctld can stop waiting for a file system that
// hangs.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace spolicy {

// One thread does all the work until it is held up. Each piece that is left then gets a thread of
// its own, so a file that hangs keeps no other from being read.
class FileThreads {
 public:
  FileThreads() = default;
  FileThreads(const FileThreads&) = delete;
  FileThreads& operator=(const FileThreads&) = delete;
  ~FileThreads();

  // The work must own all that it uses, since it may outlive this object.
  template <class Work>
  auto add(Work work) {
    auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
    added_.emplace_back([task] { (*task)(); });
    return task->get_future();
  }

  // Starts the work that was added, and waits for it. What is not done in time goes on unwatched.
  void run(std::chrono::milliseconds longest_wait);

 private:
  class Worker;
  std::vector<std::function<void()>> added_;
  std::shared_ptr<Worker> worker_;
};

template <class Result>
bool is_ready(const std::future<Result>& result) {
  return result.valid() && result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// The thread takes none of the process's signals, and nothing waits for it at exit. False if it
// cannot be started.
bool start_without_signals(std::function<void()> body);

}  // namespace spolicy
