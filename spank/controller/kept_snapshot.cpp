#include "spank/controller/kept_snapshot.hpp"

#include <ctime>

#include "spank/policy/model/printable.hpp"

namespace spolicy {

void KeptSnapshot::note_problem(const UnusableSnapshot& error) {
  is_current_ = false;
  if (std::exchange(is_reported_, true)) return;
  notice_ = printable(error.what()) + ", so the rules that need it are not judged";
}

void KeptSnapshot::take_answer() {
  std::optional<Opened> fresh = is_ready(next_) ? next_.get() : std::nullopt;
  if (!fresh) return;
  opened_ = std::move(fresh);
  records_.clear();
  is_reported_ = false;
  if (const auto& error = opened_->error) note_problem(*error);
}

void KeptSnapshot::look_at_file() {
  const bool is_new = !opened_;
  next_ = threads_.add([path = path_, is_new,
                        last = opened_ ? opened_->state : std::nullopt]() -> std::optional<Opened> {
    Opened fresh{state_of_file(path)};
    if (!is_new && fresh.state == last) return std::nullopt;
    try {
      auto file = std::make_unique<SnapshotFile>(path);
      file->keep_in_memory();
      fresh.file = std::move(file);
    } catch (const UnusableSnapshot& error) {
      fresh.error = error;
    }
    return fresh;
  });
  threads_.run(is_new ? wait_for_new_file : wait_for_known_file);
  take_answer();
  if (next_.valid()) notice_ = printable(hanging_file_notice(path_));
}

void KeptSnapshot::refresh(const SnapshotSetting& setting, std::string_view cluster) try {
  if (setting.path != path_) {
    path_ = setting.path;
    opened_.reset();
    next_ = {};
  }
  is_current_ = false;
  take_answer();  // One that came too late for an earlier request.
  if (!next_.valid()) look_at_file();
  if (!opened_ || !opened_->file) return;
  opened_->file->check_is_current(cluster, setting.max_age, std::time(nullptr));
  is_current_ = true;
} catch (const UnusableSnapshot& error) {
  note_problem(error);
}

SharedRecord KeptSnapshot::fetch(RecordKind kind, const std::string& name) try {
  if (!is_current_ || !opened_) return nullptr;
  if (const auto kept = records_.find({kind, name}); kept != records_.end()) return kept->second;
  SharedRecord record = opened_->file->fetch(kind, name);
  // A user can make up any number of names.
  if (record && !std::holds_alternative<NoSuchRecord>(*record)) records_[{kind, name}] = record;
  return record;
} catch (const UnusableSnapshot& error) {
  if (opened_) opened_->file.reset();
  note_problem(error);
  return nullptr;
}

}  // namespace spolicy
