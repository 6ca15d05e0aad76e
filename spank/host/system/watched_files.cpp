#include "spank/host/system/watched_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

// How long a request waits for a file. The first is for one whose last contents can stand in.
constexpr std::chrono::milliseconds wait_for_known_file{250};
constexpr std::chrono::milliseconds wait_for_new_file{1000};
// A program may keep a file open for good, and truncate(2) is followed by no close.
constexpr std::chrono::seconds open_file_settles{60};

template <class Result>
bool same_result(const std::variant<Result, Failure>& one,
                 const std::variant<Result, Failure>& other) {
  if (one.index() != other.index()) return false;
  const auto* failure = std::get_if<Failure>(&one);
  return failure != nullptr ? failure->reason == std::get<Failure>(other).reason
                            : std::get<Result>(one) == std::get<Result>(other);
}

}  // namespace

const FileText& WatchedFiles::text(const std::string& path, FileKind kind) {
  return watch(path, kind).contents.text;
}

const PolicyPaths& WatchedFiles::policy_paths(const std::string& path) {
  return watch(path, FileKind::settings).contents.policy_paths;
}

WatchedFiles::File& WatchedFiles::watch(const std::string& path, FileKind kind) {
  const auto [entry, is_new] = files_.try_emplace(path);
  File& file = entry->second;
  file.used = true;
  if (!is_new) return file;
  file.kind = kind;
  file.contents.policy_paths = List{path};
  // The folder may be watched already, and earlier writes are not of these contents.
  note_writes();
  // A policy may name many files on the one file system that hangs.
  constexpr std::chrono::milliseconds wait_beside_hanging_file{20};
  const bool another_hangs =
      std::ranges::any_of(files_, [](auto& each) { return each.second.is_awaited(); });
  file.next_contents = threads_.add(
      [path, kind, events = events_] { return std::optional(read(path, kind, *events)); });
  threads_.run(another_hangs ? wait_beside_hanging_file : wait_for_new_file);
  List unlogged;
  if (is_ready(file.next_contents)) take_contents(path, file, unlogged);
  return file;
}

void WatchedFiles::forget_unused() {
  std::erase_if(files_, [](const auto& entry) { return !entry.second.used; });
  for (auto& [path, file] : files_) file.used = false;
}

// The state is taken before the text, so that no edit is missed.
WatchedFiles::Contents WatchedFiles::read(const std::string& path, FileKind kind,
                                          const Events& events) {
  constexpr std::size_t largest_snapshot = std::size_t{1} << 30;
  Contents file{.policy_paths = List{path},
                .place = events.writes.watch(path),
                .reports_changes = events.changes.watch(path)};
  file.state = state_of_file(path);
  file.text =
      kind == FileKind::snapshot ? read_up_to(path, largest_snapshot) : read_regular_file(path);
  if (!file.state) return file;
  if (file.state->is_folder) file.policy_paths = spolicy::policy_paths(path);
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
  const auto events = events_->writes.take();
  for (auto& [path, file] : files_) {
    if (!events) {
      file.writes = {};
      continue;
    }
    for (const auto& [place, kind] : *events) {
      if (place != file.contents.place) continue;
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
      last ? is_list && closes > 1 : file.contents.state && file.contents.state->inode == now.inode;
  if (in_pieces && now.written_within(changing_file_settles)) return "is still changing";
  return std::nullopt;
}

void WatchedFiles::keep_last(const std::string& path, File& file, std::string_view reason,
                             List& log) {
  if (std::exchange(file.waiting, true)) return;
  log.push_back(
      printable(fmt::format("{} {}, so its last contents stay in force for now", path, reason)));
}

void WatchedFiles::read_if_changed(const std::string& path, File& file, List& log) {
  const std::optional<FileState> now = file.next_state.get();
  const auto& reread_at = file.contents.reread_at;
  const bool is_same = now == file.contents.state;
  if (is_same && (!reread_at || FileState::Clock::now() < *reread_at)) return;
  note_writes();
  if (const auto reason = now && !is_same ? why_unfinished(file, *now) : std::nullopt) {
    return keep_last(path, file, *reason, log);
  }
  file.next_contents =
      threads_.add([path, now, kind = file.kind, events = events_]() -> std::optional<Contents> {
        Contents fresh = read(path, kind, *events);
        if (state_of_file(path) != now && !(now && now->is_folder)) return std::nullopt;
        return fresh;
      });
}

bool WatchedFiles::take_contents(const std::string& path, File& file, List& log) {
  std::optional<Contents> fresh = file.next_contents.get();
  if (!fresh) {
    keep_last(path, file, "is still changing", log);
    return false;
  }
  const bool changed = !same_result(fresh->text, file.contents.text) ||
                       !same_result(fresh->policy_paths, file.contents.policy_paths);
  if (const auto* text = std::get_if<std::string>(&fresh->text)) file.last_size = text->size();
  if (std::exchange(file.waiting, false) && changed && file.last_size == 0) {
    log.push_back(printable(path + " has stayed empty, and is now in force"));
  }
  // Callers keep views of a text until it changes.
  if (!changed) fresh->text = std::move(file.contents.text);
  file.contents = *std::move(fresh);
  file.writes = {};
  return changed;
}

void WatchedFiles::take_answers(List& changed, List& log) {
  for (auto& [path, file] : files_) {
    if (is_ready(file.next_state)) read_if_changed(path, file, log);
  }
  threads_.run(wait_for_known_file);
  for (auto& [path, file] : files_) {
    if (!is_ready(file.next_contents) || !take_contents(path, file, log)) continue;
    if (std::ranges::find(changed, path) == changed.end()) changed.push_back(path);
  }
}

// A mount causes no event, so the files are looked at once a second in any case.
bool WatchedFiles::may_have_changed() {
  const auto is_settled = [](const auto& entry) {
    const File& file = entry.second;
    return file.contents.reports_changes && !file.contents.reread_at && !file.waiting &&
           !file.is_awaited();
  };
  const auto now = std::chrono::steady_clock::now();
  if (!events_->changes.take_any() && now < next_look_ && std::ranges::all_of(files_, is_settled)) {
    return false;
  }
  next_look_ = now + std::chrono::seconds(1);
  return true;
}

List WatchedFiles::refresh(List& log) {
  List changed;
  if (!may_have_changed()) return changed;
  take_answers(changed, log);  // Those that came too late for an earlier call.
  for (auto& [path, file] : files_) {
    if (!file.is_awaited())
      file.next_state = threads_.add([name = path] { return state_of_file(name); });
  }
  threads_.run(wait_for_known_file);
  take_answers(changed, log);
  for (auto& [path, file] : files_) {
    const bool hung_before = std::exchange(file.hangs, file.is_awaited());
    if (file.hangs && !hung_before)
      log.push_back(printable("the file system of " + path +
                              " does not answer, so what was last read stays in force"));
  }
  return changed;
}

}  // namespace spolicy
