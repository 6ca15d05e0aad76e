#include "spank/controller/kept_snapshot.hpp"

#include <ctime>

#include "spank/policy/model/printable.hpp"

namespace spolicy {

void KeptSnapshot::note_problem(const UnusableSnapshot& error) {
  is_current_ = false;
  if (std::exchange(is_reported_, true)) return;
  notices_.push_back(printable(error.what()) + ", so the rules that need it are not judged");
}

void KeptSnapshot::open() {
  file_.reset();
  records_.clear();
  is_reported_ = false;
  const FileText& text = files_.text(path_, FileKind::snapshot);
  files_.forget_unused();
  file_.emplace(path_, text);
}

void KeptSnapshot::refresh(const SnapshotSetting& setting, std::string_view cluster) try {
  is_current_ = false;
  if (std::exchange(path_, setting.path) != setting.path || !files_.refresh(notices_).empty())
    open();
  if (!file_) return;
  file_->check_is_current(cluster, setting.max_age, std::time(nullptr));
  is_current_ = true;
} catch (const UnusableSnapshot& error) {
  note_problem(error);
}

SharedRecord KeptSnapshot::fetch(RecordKind kind, const std::string& name) try {
  if (!is_current_ || !file_) return nullptr;
  if (const auto kept = records_.find({kind, name}); kept != records_.end()) return kept->second;
  SharedRecord record = file_->fetch(kind, name);
  // A user can make up any number of names.
  if (record && !std::holds_alternative<NoSuchRecord>(*record)) records_[{kind, name}] = record;
  return record;
} catch (const UnusableSnapshot& error) {
  file_.reset();
  note_problem(error);
  return nullptr;
}

}  // namespace spolicy
