#include "spank/controller/lookup_threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "spank/host/system/file_threads.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_threads = 8;
constexpr std::size_t most_tasks = 2048;
constexpr std::size_t most_tasks_of_a_user = 256;
constexpr std::chrono::seconds thread_idles_for{1};

}  // namespace

struct LookupThreads::Queue {
  struct Task {
    std::string name;
    Clock::time_point added;
    std::packaged_task<void()> work;
    std::shared_future<void> finished = work.get_future();
  };

  void serve() {
    pthread_setname_np(pthread_self(), "policy-lookup");
    std::unique_lock lock(mutex);
    while (user_added.wait_for(lock, thread_idles_for, [this] { return !waiting.empty(); })) {
      const uid_t uid = waiting.front();
      waiting.pop_front();
      ++busy_threads;
      for (auto& own = tasks[uid]; !own.empty(); own.pop_front(), --task_count) {
        Task& task = own.front();
        lock.unlock();
        task.work();
        lock.lock();
      }
      tasks.erase(uid);
      --busy_threads;
    }
    --threads;
  }

  std::mutex mutex;
  std::condition_variable user_added;
  std::map<uid_t, std::list<Task>> tasks;
  std::deque<uid_t> waiting;  // The users whose tasks no thread has taken.
  std::size_t task_count = 0;
  std::size_t threads = 0;
  std::size_t busy_threads = 0;
};

LookupThreads::LookupThreads() : queue_(std::make_shared<Queue>()) {}

void LookupThreads::run(uid_t uid, std::string name, std::function<void()> work,
                        Clock::duration longest_wait) {
  Queue& queue = *queue_;
  std::unique_lock lock(queue.mutex);
  if (queue.task_count >= most_tasks) return;
  const auto [entry, is_new] = queue.tasks.try_emplace(uid);
  if (is_new) queue.waiting.push_back(uid);
  auto& own = entry->second;
  auto task = std::ranges::find_if(own, [&name](const Queue::Task& each) {
    return each.name == name &&
           each.finished.wait_for(Clock::duration()) != std::future_status::ready;
  });
  if (task == own.end()) {
    if (own.size() >= most_tasks_of_a_user) return;
    task = own.insert(task,
                      {std::move(name), Clock::now(), std::packaged_task<void()>(std::move(work))});
    ++queue.task_count;
  }
  if (queue.threads < std::min(queue.busy_threads + queue.waiting.size(), most_threads) &&
      start_without_signals([shared = queue_] { shared->serve(); })) {
    ++queue.threads;
  }
  const auto finished = task->finished;
  const auto deadline = task->added + longest_wait;
  lock.unlock();
  queue.user_added.notify_one();
  finished.wait_until(deadline);
}

}  // namespace spolicy
