// The snapshot in slurmctld. It is held in memory, so a request never waits for a record.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "spank/host/snapshot/snapshot_file.hpp"
#include "spank/host/system/watched_files.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// It parses each record once for each new snapshot.
class KeptSnapshot {
 public:
  // Call it once for each request that needs a record.
  void refresh(const SnapshotSetting& setting, std::string_view cluster);

  // Null if the snapshot cannot be used.
  SharedRecord fetch(RecordKind kind, const std::string& name);
  // Only once fetch has given a record.
  [[nodiscard]] std::time_t written() const { return file_.value().header().written; }

  // Lines for the log, once each time that the snapshot stops being usable or stops answering.
  List take_notices() { return std::exchange(notices_, {}); }

 private:
  void open();
  void note_problem(const UnusableSnapshot& error);

  std::string path_;
  WatchedFiles files_;
  std::optional<SnapshotFile> file_;  // It refers to the text in `files_`.
  SnapshotRecords records_;
  bool is_current_ = false;
  bool is_reported_ = false;
  List notices_;
};

}  // namespace spolicy
