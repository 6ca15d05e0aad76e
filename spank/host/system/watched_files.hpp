// The contents of files, kept up to date. A file that is rewritten in place keeps its last contents
// until it is finished.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "spank/host/system/file_state.hpp"
#include "spank/host/system/write_events.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {

// People edit `settings`. A `list` is often a program's output, which may be empty because the
// program failed, or may be appended line by line.
enum class FileKind : std::uint8_t { settings, list };

class WatchedFiles {
 public:
  // The first call reads the file and starts to watch it. It need not exist. For a policy's folder,
  // what is watched is the names of its files.
  const FileText& text(const std::string& path, FileKind kind);
  // Gives the paths whose contents have changed. It costs one stat(2) for each unchanged file.
  List refresh(List& log);
  // Stops watching the files that text() was not asked for since the last call.
  void forget_unused();

 private:
  // What this host's programs have done to a file since it was read.
  struct Writes {
    std::optional<WriteEvents::Kind> last;
    int closes = 0;
  };
  struct File {
    FileKind kind = FileKind::settings;
    std::optional<FileState> state;
    FileText text;
    List folder_entries;
    std::size_t last_size = 0;  // Of the last text that could be read.
    std::optional<FileState::Clock::time_point> reread_at;
    std::optional<WriteEvents::Place> place;
    Writes writes;
    bool waiting = false;  // It was found unfinished, and that was logged.
    bool used = true;
  };

  static std::optional<std::string_view> why_unfinished(const File& file, const FileState& now);
  [[nodiscard]] File read(const std::string& path, const File& last) const;
  bool update(const std::string& path, File& file, const std::optional<FileState>& now, List& log);
  void note_writes();

  WriteEvents events_;
  std::map<std::string, File> files_;
};

}  // namespace spolicy
