// Replaces a file or a folder atomically, and keeps the old one. Failures throw CannotRun.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace spolicy {

// Prepares the new version in a hidden folder beside `target`, which the destructor removes. It
// locks the parent folder, so a second replacement there waits for this one.
class AtomicReplacement {
 public:
  explicit AtomicReplacement(std::filesystem::path target);
  AtomicReplacement(const AtomicReplacement&) = delete;
  AtomicReplacement& operator=(const AtomicReplacement&) = delete;
  ~AtomicReplacement();

  // Each returns the path of the new version, which all can read and only its owner can change.
  std::filesystem::path stage_text(std::string_view text);
  std::filesystem::path stage_folder(const std::filesystem::path& source);
  // Puts the new version in place. Returns TARGET.previous, if the target existed.
  std::optional<std::filesystem::path> commit();
  void commit_without_backup();

 private:
  std::filesystem::path target_;
  std::filesystem::path folder_;
  int parent_ = -1;
};

}  // namespace spolicy
