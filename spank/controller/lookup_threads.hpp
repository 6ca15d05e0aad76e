// Runs look-ups in the user database on other threads, so that a request can stop waiting for one.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace spolicy {

// There are a few threads at most, and none when there is no work. They take no signal, and nothing
// waits for them at exit. Each user's work runs in order on one thread, and so holds up no other's.
class LookupThreads {
 public:
  using Clock = std::chrono::steady_clock;
  LookupThreads();

  // Starts `work`, unless this user's work of the same name is unfinished. Waits for it until it is
  // `longest_wait` old. Work is dropped if too much is waiting. It must own all that it uses.
  void run(uid_t uid, std::string name, std::function<void()> work, Clock::duration longest_wait);

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace spolicy
