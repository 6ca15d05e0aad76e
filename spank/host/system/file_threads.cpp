#include "spank/host/system/file_threads.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <exception>
#include <mutex>
#include <span>
#include <thread>

namespace spolicy {

class FileThreads::Worker {
 public:
  using Task = std::function<void()>;

  // Null if no thread can be started.
  static std::shared_ptr<Worker> start() {
    auto worker = std::make_shared<Worker>();
    return start_without_signals([worker] { worker->serve(); }) ? worker : nullptr;
  }

  void add(std::span<const Task> tasks) {
    std::unique_lock lock(mutex_);
    tasks_.insert(tasks_.end(), tasks.begin(), tasks.end());
    lock.unlock();
    changed_.notify_all();
  }

  bool finishes_by(std::chrono::steady_clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    return changed_.wait_until(lock, deadline, [this] { return tasks_.empty() && !is_working_; });
  }

  std::deque<Task> take_unstarted() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(tasks_, {});
  }

  // The thread ends once its tasks are done.
  void dismiss() {
    const std::scoped_lock lock(mutex_);
    is_dismissed_ = true;
    changed_.notify_all();
  }

 private:
  void serve() {
    pthread_setname_np(pthread_self(), "policy-files");
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return !tasks_.empty() || is_dismissed_; });
      if (tasks_.empty()) return;
      const Task task = std::move(tasks_.front());
      tasks_.pop_front();
      is_working_ = true;
      lock.unlock();
      task();
      lock.lock();
      is_working_ = false;
      if (!tasks_.empty()) continue;
      lock.unlock();
      changed_.notify_all();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_;
  bool is_working_ = false;
  bool is_dismissed_ = false;
};

FileThreads::~FileThreads() {
  if (worker_) worker_->dismiss();
}

void FileThreads::run(std::chrono::milliseconds longest_wait) {
  if (added_.empty()) return;
  const auto tasks = std::exchange(added_, {});
  const auto start = std::chrono::steady_clock::now();
  if (!worker_) worker_ = Worker::start();
  if (!worker_) {
    // A wait with no deadline is better than no policy.
    for (const auto& task : tasks) task();
    return;
  }
  worker_->add(tasks);
  if (worker_->finishes_by(start + longest_wait / 2)) return;

  std::vector workers{std::exchange(worker_, nullptr)};
  for (const auto& task : workers.front()->take_unstarted()) {
    if (auto own = Worker::start()) workers.push_back(std::move(own));
    workers.back()->add({&task, 1});
  }
  for (const auto& worker : workers) {
    worker->finishes_by(start + longest_wait);
    worker->dismiss();
  }
}

// A new thread inherits the mask.
bool start_without_signals(std::function<void()> body) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = true;
  try {
    std::thread(std::move(body)).detach();
  } catch (const std::exception&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

}  // namespace spolicy
