// The snapshot in slurmctld. It is held in memory, so a request never waits for a record.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "spank/host/snapshot/snapshot_file.hpp"
#include "spank/host/system/file_state.hpp"
#include "spank/host/system/file_threads.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// It parses each record once for each new snapshot.
class KeptSnapshot {
 public:
  // Call it once for each request that needs a record. It costs one stat(2).
  void refresh(const SnapshotSetting& setting, std::string_view cluster);
  // Null if the snapshot cannot be used.
  SharedRecord fetch(RecordKind kind, const std::string& name);
  // A line for the log, once each time that the snapshot stops being usable or stops answering.
  std::optional<std::string> take_notice() { return std::exchange(notice_, std::nullopt); }

 private:
  void look_at_file();
  void take_answer();
  void note_problem(const UnusableSnapshot& error);

  struct Opened {
    std::optional<FileState> state;
    std::unique_ptr<SnapshotFile> file;
    std::optional<UnusableSnapshot> error;
  };

  std::string path_;
  std::optional<Opened> opened_;
  std::future<std::optional<Opened>> next_;  // It gives nothing if the file has not changed.
  FileThreads threads_;
  SnapshotRecords records_;
  bool is_current_ = false;
  bool is_reported_ = false;
  std::optional<std::string> notice_;
};

}  // namespace spolicy
