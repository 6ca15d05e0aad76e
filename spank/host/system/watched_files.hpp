// The contents of files, kept up to date. A file that is rewritten in place keeps its last contents
// until it is finished, and so does one whose file system hangs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "spank/host/system/change_events.hpp"
#include "spank/host/system/file_state.hpp"
#include "spank/host/system/file_threads.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/host/system/write_events.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {

// People edit `settings`. A `list` is often a program's output, which may be empty because the
// program failed, or may be appended line by line.
enum class FileKind : std::uint8_t { settings, list, snapshot };

class WatchedFiles {
 public:
  // The first call reads the file and starts to watch it. It need not exist.
  const FileText& text(const std::string& path, FileKind kind);
  // The same for a policy's path. For a folder, what is watched is the names of its files.
  const PolicyPaths& policy_paths(const std::string& path);
  // Gives the paths whose contents have changed.
  List refresh(List& log);
  // Stops watching the files that text() was not asked for since the last call.
  void forget_unused();

 private:
  // What this host's programs have done to a file since it was read.
  struct Writes {
    std::optional<WriteEvents::Kind> last;
    int closes = 0;
  };
  struct Events {
    WriteEvents writes;
    ChangeEvents changes;
  };

  struct Contents {
    std::optional<FileState> state;
    FileText text = Failure{"its file system does not answer"};
    PolicyPaths policy_paths;
    std::optional<FileState::Clock::time_point> reread_at;
    std::optional<WriteEvents::Place> place;
    bool reports_changes = false;
  };
  struct File {
    FileKind kind = FileKind::settings;
    Contents contents;
    std::size_t last_size = 0;  // Of the last text that could be read.
    Writes writes;
    bool waiting = false;  // It was found unfinished, and that was logged.
    bool hangs = false;    // It did not answer in time, and that was logged.
    bool used = true;
    // At most one of these is under way. A read gives nothing if the file changed meanwhile.
    std::future<std::optional<FileState>> next_state;
    std::future<std::optional<Contents>> next_contents;

    [[nodiscard]] bool is_awaited() const { return next_state.valid() || next_contents.valid(); }
  };

  static Contents read(const std::string& path, FileKind kind, const Events& events);
  static std::optional<std::string_view> why_unfinished(const File& file, const FileState& now);
  static void keep_last(const std::string& path, File& file, std::string_view reason, List& log);
  // Says whether the contents have changed.
  static bool take_contents(const std::string& path, File& file, List& log);
  File& watch(const std::string& path, FileKind kind);
  void read_if_changed(const std::string& path, File& file, List& log);
  void take_answers(List& changed, List& log);
  void note_writes();
  bool may_have_changed();

  std::shared_ptr<const Events> events_ = std::make_shared<Events>();
  std::chrono::steady_clock::time_point next_look_;
  std::map<std::string, File> files_;
  FileThreads threads_;
};

}  // namespace spolicy
