#include "spank/controller/audit_writer.hpp"

#include <chrono>
#include <exception>
#include <utility>

#include "spank/host/audit/audit.hpp"
#include "spank/host/audit/syslog.hpp"

namespace spolicy {
namespace {

// Waking the thread costs a request as much as a decision does. So in a burst the thread collects
// records for this long, and is not woken for each.
constexpr std::chrono::milliseconds batch_interval{10};
constexpr std::chrono::milliseconds longest_wait_for_syslog{100};

}  // namespace

void send_audit_lines(const std::vector<std::string>& lines) {
  const Syslog syslog(longest_wait_for_syslog);
  for (const std::string& line : lines) syslog.send(Severity::info, line);
}

AuditWriter::~AuditWriter() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void AuditWriter::add(Record record) noexcept try {
  const std::size_t bytes = shrink_to_wait(record);
  {
    const std::scoped_lock lock(mutex_);
    if (queued_bytes_ + bytes <= largest_audit_queue) {
      queue_.push_back(std::move(record));
      queued_bytes_ += bytes;
    }
  }
  // The new thread inherits the signal mask of slurmctld's threads for requests.
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  wake_.notify_one();
} catch (const std::exception&) {
  // No memory or no thread. The job's verdict must not depend on its audit line.
}

void AuditWriter::run() {
  for (std::vector<Record> batch;; batch.clear()) {
    {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      batch.swap(queue_);
      queued_bytes_ = 0;
    }
    try {
      std::vector<std::string> lines;
      lines.reserve(batch.size());
      for (Record& record : batch) lines.push_back(audit_line(std::move(record)));
      send_(lines);
    } catch (const std::exception&) {
      continue;  // Out of memory. The lines are lost, and slurmctld goes on.
    }
    std::this_thread::sleep_for(batch_interval);
  }
}

}  // namespace spolicy
