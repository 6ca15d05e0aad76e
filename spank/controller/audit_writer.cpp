#include "spank/controller/audit_writer.hpp"

#include <chrono>
#include <exception>
#include <utility>

#include "spank/host/audit/audit.hpp"
#include "spank/host/audit/syslog.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_queued_records = 1000;
// Waking the thread costs a request as much as a decision does. So in a burst the thread collects
// records for this long, and is not woken for each.
constexpr std::chrono::milliseconds batch_interval{10};
constexpr std::chrono::milliseconds longest_wait_for_syslog{100};

}  // namespace

AuditWriter::~AuditWriter() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void AuditWriter::add(Record record) {
  {
    const std::scoped_lock lock(mutex_);
    if (queue_.size() < most_queued_records) queue_.push_back(std::move(record));
  }
  // The new thread inherits the signal mask of slurmctld's threads for requests.
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  wake_.notify_one();
}

void AuditWriter::run() {
  for (std::vector<Record> batch;; batch.clear()) {
    {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      batch.swap(queue_);
    }
    try {
      const Syslog syslog(longest_wait_for_syslog);
      for (Record& record : batch) syslog.send(Severity::info, audit_line(std::move(record)));
    } catch (const std::exception&) {
      continue;  // Out of memory. The lines are lost, and slurmctld goes on.
    }
    std::this_thread::sleep_for(batch_interval);
  }
}

}  // namespace spolicy
