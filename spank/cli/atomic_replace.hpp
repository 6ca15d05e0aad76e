// Replaces a file or a folder in one step, and keeps the one before. Failures throw CannotRun.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace spolicy {

// A hidden folder beside `target`, removed at the end. While it exists, any other waits.
class Staging {
 public:
  explicit Staging(std::filesystem::path target);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  // Each gives the new version, which all can read and only its owner can change.
  std::filesystem::path stage_text(std::string_view text);
  std::filesystem::path stage_folder(const std::filesystem::path& source);
  // Gives TARGET.previous, if there was a target.
  std::optional<std::filesystem::path> commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path folder_;
  int parent_ = -1;
};

}  // namespace spolicy
