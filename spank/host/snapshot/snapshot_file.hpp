// The file that `spolicy snapshot` writes. It is text:
//
//   {"format":1,"cluster":"x","written":1900000000,"accounts":true,"records":2,"bytes":240}
//   HASH_OF_KEY HASH_OF_LINE OFFSET LENGTH      One for each record, sorted, of a fixed width.
//   partition gpu<TAB>{"name":"gpu",...}        One for each record.
//
// So a submission finds the few records that it needs without reading the others.
#pragma once

#include <cstdint>
#include <ctime>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include "spank/cluster/model/cluster.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {

struct SnapshotHeader {
  std::string cluster;
  std::time_t written = 0;
  bool has_accounts = false;
  std::set<RecordKind> left_out;  // For PrivateData. Such a record is unknown, and not absent.
};

using SnapshotRecords = std::map<std::pair<RecordKind, std::string>, SharedRecord>;
std::string snapshot_text(const SnapshotHeader& header, const SnapshotRecords& records);

// The message is a whole clause, such as "the snapshot PATH is damaged".
struct UnusableSnapshot : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Every method throws UnusableSnapshot, and so does the constructor. The file stays open, so a new
// snapshot that replaces it changes nothing here.
class SnapshotFile final : public ClusterSource {
 public:
  explicit SnapshotFile(std::string path);
  // For a file that has been read. The text must outlive this object.
  SnapshotFile(std::string path, const FileText& text);
  ~SnapshotFile() override;

  [[nodiscard]] const SnapshotHeader& header() const { return header_; }
  SharedRecord fetch(RecordKind kind, const std::string& name) override;
  // Throws unless it is of this cluster, and no older than that.
  void check_is_current(std::string_view cluster, Minutes max_age, std::time_t now) const;
  // Reads every record, to find damage that a submission would meet only later.
  void verify() const;

 private:
  struct IndexEntry {
    std::uint64_t key_hash;
    std::uint64_t line_hash;
    std::uint64_t offset;
    std::uint64_t length;
  };
  void read_header();
  [[nodiscard]] std::string bytes_at(std::uint64_t offset, std::uint64_t length) const;
  [[nodiscard]] IndexEntry entry(std::uint64_t number) const;
  [[nodiscard]] std::string line_of(const IndexEntry& entry) const;
  [[nodiscard]] UnusableSnapshot unusable(std::string_view why) const;
  [[nodiscard]] UnusableSnapshot unreadable(const std::string& reason) const;

  std::string path_;
  int descriptor_ = -1;
  std::optional<std::string_view> in_memory_;
  SnapshotHeader header_;
  std::uint64_t start_ = 0;  // Of the index.
  std::uint64_t size_ = 0;
  std::uint64_t records_ = 0;
};

}  // namespace spolicy
