// Turns audit records into lines and sends them, on a thread of its own. That work takes longer
// than the decision, and must not be done under slurmctld's locks.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "spank/host/audit/record.hpp"

namespace spolicy {

inline constexpr std::size_t largest_audit_queue = std::size_t{8} << 20;  // In bytes.

void send_audit_lines(const std::vector<std::string>& lines);

class AuditWriter {
 public:
  using Send = std::function<void(const std::vector<std::string>& lines)>;
  explicit AuditWriter(Send send = send_audit_lines) : send_(std::move(send)) {}
  AuditWriter(const AuditWriter&) = delete;
  AuditWriter& operator=(const AuditWriter&) = delete;
  // Sends the records that are left.
  ~AuditWriter();

  // It never waits for syslog. If syslog is stuck and the queue is full, it drops the record. If
  // no thread can be started, the record waits for a later call that can start one.
  void add(Record record) noexcept;

 private:
  void run();

  Send send_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Record> queue_;
  std::size_t queued_bytes_ = 0;
  bool stopping_ = false;
  std::thread thread_;  // Started for the first record.
};

}  // namespace spolicy
