#include "spank/host/snapshot/snapshot_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <nlohmann/json.hpp>
#include <system_error>
#include <vector>

#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/host/snapshot/record_json.hpp"

namespace spolicy {
namespace {

constexpr int snapshot_format = 1;
constexpr std::size_t index_field_width = 17;  // Sixteen hexadecimal digits and a separator.
constexpr std::size_t index_entry_width = 4 * index_field_width;
constexpr std::string_view is_damaged = "is damaged";

// FNV-1a. Unlike std::hash, it is the same in every build.
std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

const RecordFormat& format_of(RecordKind kind) {
  return *std::ranges::find(all_record_formats(), kind, &RecordFormat::kind);
}

std::string record_key(RecordKind kind, std::string_view name) {
  return fmt::format("{} {}\t", format_of(kind).word, name);
}

}  // namespace

std::string snapshot_text(const SnapshotHeader& header, const SnapshotRecords& records) {
  std::vector<std::string> index;
  std::string lines;
  for (const auto& [id, record] : records) {
    const std::string key = record_key(id.first, id.second);
    const std::string line = key + record_to_json(*record) + "\n";
    index.push_back(fmt::format("{:016x} {:016x} {:016x} {:016x}\n", stable_hash(key),
                                stable_hash(line),
                                records.size() * index_entry_width + lines.size(), line.size()));
    lines += line;
  }
  std::ranges::sort(index);
  const std::string body = join(index, "") + lines;
  nlohmann::ordered_json first{{"format", snapshot_format}, {"cluster", header.cluster},
                               {"written", header.written}, {"accounts", header.has_accounts},
                               {"records", records.size()}, {"bytes", body.size()}};
  for (const RecordKind kind : header.left_out) first["left_out"].push_back(format_of(kind).word);
  return first.dump() + "\n" + body;
}

// O_NONBLOCK keeps a FIFO from holding the submission up.
SnapshotFile::SnapshotFile(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw unreadable(std::generic_category().message(errno));
  try {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode))
      throw unusable("is not a file");
    size_ = static_cast<std::uint64_t>(status.st_size);
    read_header();
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

SnapshotFile::SnapshotFile(std::string path, const FileText& text) : path_(std::move(path)) {
  if (const auto* failure = std::get_if<Failure>(&text)) throw unreadable(failure->reason);
  size_ = in_memory_.emplace(std::get<std::string>(text)).size();
  read_header();
}

SnapshotFile::~SnapshotFile() {
  if (!in_memory_) close(descriptor_);
}

UnusableSnapshot SnapshotFile::unusable(std::string_view why) const {
  return UnusableSnapshot{fmt::format("the snapshot {} {}", path_, why)};
}

UnusableSnapshot SnapshotFile::unreadable(const std::string& reason) const {
  const bool is_missing = reason == std::generic_category().message(ENOENT);
  return unusable(is_missing ? "is missing" : "cannot be read: " + reason);
}

void SnapshotFile::read_header() try {
  constexpr std::uint64_t longest_header = 4096;
  const std::string head = bytes_at(0, std::min(size_, longest_header));
  start_ = head.find('\n') + 1;
  const auto first = nlohmann::json::parse(std::string_view(head).substr(0, start_));
  if (const int format = first.at("format"); format != snapshot_format) {
    throw unusable(fmt::format("has format {}, and this release reads only format {}", format,
                               snapshot_format));
  }
  header_ = {first.at("cluster"), first.at("written"), first.at("accounts")};
  for (const std::string& word : first.value("left_out", Names())) {
    for (const RecordFormat& each : all_record_formats()) {
      if (word == each.word) header_.left_out.insert(each.kind);
    }
  }
  records_ = first.at("records");
  if (first.at("bytes") != size_ - start_ || records_ > size_ / index_entry_width) {
    throw unusable(is_damaged);
  }
} catch (const nlohmann::json::exception&) {
  throw unusable(is_damaged);
}

std::string SnapshotFile::bytes_at(std::uint64_t offset, std::uint64_t length) const {
  if (offset > size_ || length > size_ - offset) throw unusable(is_damaged);
  if (in_memory_) return std::string(in_memory_->substr(offset, length));
  std::string bytes(length, '\0');
  const ssize_t got =
      TEMP_FAILURE_RETRY(pread(descriptor_, bytes.data(), length, static_cast<off_t>(offset)));
  if (got != std::ssize(bytes)) throw unusable(is_damaged);
  return bytes;
}

SnapshotFile::IndexEntry SnapshotFile::entry(std::uint64_t number) const {
  const std::string text = bytes_at(start_ + number * index_entry_width, index_entry_width);
  const auto field = [&](std::size_t place) {
    const char* digits = &text[place * index_field_width];
    const char* end = digits + index_field_width - 1;
    std::uint64_t value = 0;
    if (std::from_chars(digits, end, value, 16).ptr != end) throw unusable(is_damaged);
    return value;
  };
  return {field(0), field(1), field(2), field(3)};
}

std::string SnapshotFile::line_of(const IndexEntry& entry) const {
  std::string line = bytes_at(start_ + entry.offset, entry.length);
  const auto key = std::string_view(line).substr(0, line.find('\t') + 1);
  if (stable_hash(line) != entry.line_hash || stable_hash(key) != entry.key_hash) {
    throw unusable(is_damaged);
  }
  return line;
}

SharedRecord SnapshotFile::fetch(RecordKind kind, const std::string& name) try {
  const bool of_accounts = kind == RecordKind::user || kind == RecordKind::account_list;
  if ((of_accounts && !header_.has_accounts) || header_.left_out.contains(kind)) return nullptr;
  const std::string key = record_key(kind, name);
  const std::uint64_t wanted = stable_hash(key);
  for (std::uint64_t low = 0, high = records_; low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    const IndexEntry found = entry(middle);
    if (found.key_hash == wanted) {
      const std::string line = line_of(found);
      if (line.starts_with(key)) return share(format_of(kind).read(line.substr(key.size())));
    }
    if (found.key_hash < wanted) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return share(NoSuchRecord{});
} catch (const nlohmann::json::exception&) {
  throw unusable(is_damaged);
}

void SnapshotFile::check_is_current(std::string_view cluster, Minutes max_age,
                                    std::time_t now) const {
  if (!cluster.empty() && !equal_ignoring_case(cluster, header_.cluster)) {
    throw unusable(fmt::format("is of the cluster {}, and this is {}", header_.cluster, cluster));
  }
  const Minutes age = Minutes::of(now / 60 - header_.written / 60);
  if (age > max_age) {
    throw unusable(fmt::format("is stale: it is {} old, and snapshot_max_age is {}", to_text(age),
                               to_text(max_age)));
  }
}

void SnapshotFile::verify() const {
  for (std::uint64_t number = 0; number < records_; ++number) {
    static_cast<void>(line_of(entry(number)));
  }
}

}  // namespace spolicy
