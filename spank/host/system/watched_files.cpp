#include "spank/host/system/watched_files.hpp"

#include <fmt/core.h>

#include <utility>

#include "spank/host/system/policy_files.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

// A program may keep a file open for good, and truncate(2) is followed by no close.
constexpr std::chrono::seconds open_file_settles{60};

bool same_text(const FileText& one, const FileText& other) {
  if (one.index() != other.index()) return false;
  const auto* failure = std::get_if<Failure>(&one);
  return failure != nullptr ? failure->reason == std::get<Failure>(other).reason
                            : std::get<std::string>(one) == std::get<std::string>(other);
}

}  // namespace

const FileText& WatchedFiles::text(const std::string& path, FileKind kind) {
  const auto [entry, is_new] = files_.try_emplace(path, File{.kind = kind});
  File& file = entry->second;
  if (is_new) {
    // The folder may be watched already, and earlier writes are not of these contents.
    note_writes();
    file = read(path, file);
  }
  file.used = true;
  return file.text;
}

void WatchedFiles::forget_unused() {
  std::erase_if(files_, [](const auto& entry) { return !entry.second.used; });
  for (auto& [path, file] : files_) file.used = false;
}

// The state is taken before the text, so that no edit is missed.
WatchedFiles::File WatchedFiles::read(const std::string& path, const File& last) const {
  File file{.kind = last.kind, .place = events_.watch(path), .used = last.used};
  file.state = state_of_file(path);
  file.text = read_regular_file(path);
  const auto* text = std::get_if<std::string>(&file.text);
  file.last_size = text != nullptr ? text->size() : last.last_size;
  if (!file.state) return file;
  if (file.state->is_folder) {
    auto listed = policy_paths(path);
    if (auto* paths = std::get_if<List>(&listed)) file.folder_entries = std::move(*paths);
  }
  // Two edits within one tick of the file system's clock can have the same timestamp. So a file
  // that has just changed is compared once more, a tick later.
  constexpr std::chrono::seconds coarsest_tick{1};
  const auto now = FileState::Clock::now();
  if (std::chrono::abs(now - file.state->changed) < coarsest_tick) {
    file.reread_at = now + coarsest_tick;
  }
  return file;
}

void WatchedFiles::note_writes() {
  const auto events = events_.take();
  for (auto& [path, file] : files_) {
    if (!events) {
      file.writes = {};
      continue;
    }
    for (const auto& [place, kind] : *events) {
      if (place != file.place) continue;
      file.writes.last = kind;
      if (kind == WriteEvents::Kind::closed) ++file.writes.closes;
    }
  }
}

// There are no events for a file that another host writes, and then only its size can tell.
std::optional<std::string_view> WatchedFiles::why_unfinished(const File& file,
                                                             const FileState& now) {
  const auto& [last, closes] = file.writes;
  if (now.is_folder || last == WriteEvents::Kind::renamed_to) return std::nullopt;
  if (last == WriteEvents::Kind::written && now.written_within(open_file_settles)) {
    return now.size == 0 ? "is empty" : "is still being written";
  }
  if (now.size >= file.last_size) return std::nullopt;
  const bool is_list = file.kind == FileKind::list;
  if (now.size == 0 && (is_list || !last) && now.written_within(empty_file_settles)) {
    return "is empty";
  }
  const bool in_pieces =
      last ? is_list && closes > 1 : file.state && file.state->inode == now.inode;
  if (in_pieces && now.written_within(changing_file_settles)) return "is still changing";
  return std::nullopt;
}

bool WatchedFiles::update(const std::string& path, File& file, const std::optional<FileState>& now,
                          List& log) {
  const auto keep_last = [&](std::string_view reason) {
    if (std::exchange(file.waiting, true)) return false;
    log.push_back(
        printable(fmt::format("{} {}, so its last contents stay in force for now", path, reason)));
    return false;
  };
  note_writes();
  if (now && now != file.state) {
    if (const auto reason = why_unfinished(file, *now)) return keep_last(*reason);
  }
  File fresh = read(path, file);
  if (state_of_file(path) != now && !(now && now->is_folder)) return keep_last("is still changing");
  const bool changed =
      !same_text(fresh.text, file.text) || fresh.folder_entries != file.folder_entries;
  if (file.waiting && changed && fresh.last_size == 0) {
    log.push_back(printable(path + " has stayed empty, and is now in force"));
  }
  file = std::move(fresh);
  return changed;
}

List WatchedFiles::refresh(List& log) {
  List changed;
  for (auto& [path, file] : files_) {
    const auto now = state_of_file(path);
    if (now == file.state && (!file.reread_at || FileState::Clock::now() < *file.reread_at))
      continue;
    if (update(path, file, now, log)) changed.push_back(path);
  }
  return changed;
}

}  // namespace spolicy
