// Turns audit records into lines and sends them, on a thread of its own. That work takes longer
// than the decision, and must not be done under slurmctld's locks.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "spank/host/audit/record.hpp"

namespace spolicy {

class AuditWriter {
 public:
  AuditWriter() = default;
  AuditWriter(const AuditWriter&) = delete;
  AuditWriter& operator=(const AuditWriter&) = delete;
  // Sends the records that are left.
  ~AuditWriter();

  // It never waits for syslog. If syslog is stuck and the queue is full, it drops the record.
  void add(Record record);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Record> queue_;
  bool stopping_ = false;
  std::thread thread_;  // Started for the first record.
};

}  // namespace spolicy
