#include "spank/policy/facts/policy_cache.hpp"

#include <algorithm>

#include "spank/policy/tables/table_file.hpp"

namespace spolicy {

PolicyCache::CachedFile& PolicyCache::cached(const ReferencedFile& file) {
  if (const auto found = files_.find(&file); found != files_.end()) return found->second;
  replace(file, file.read());
  return files_.at(&file);
}

const FileContent* PolicyCache::content_if_read(const ReferencedFile& file) const {
  const auto found = files_.find(&file);
  return found != files_.end() ? &found->second.content : nullptr;
}

void PolicyCache::replace(const ReferencedFile& file, FileText text) {
  files_.erase(&file);
  files_.emplace(&file, CachedFile{{file, std::move(text)}});
}

// merge() leaves each file where it is in memory, so the lists' views of their text stay valid.
void PolicyCache::replace_files(PolicyCache newer) {
  newer.files_.merge(files_);
  files_.swap(newer.files_);
}

ListFile& PolicyCache::list(const ReferencedFile& file) {
  CachedFile& kept = cached(file);
  return kept.list ? *kept.list : kept.list.emplace(kept.content.text());
}

const TableContents& PolicyCache::all_rows(const Table& table) { return read_rows(table, nullptr); }

const TableContents& PolicyCache::rows_for(const Table& table, const JobKeys& keys) {
  constexpr std::size_t most_keys_for_a_pass = 8;
  const auto is_short = [](const List& each) { return each.size() <= most_keys_for_a_pass; };
  return read_rows(table, std::ranges::all_of(keys, is_short) ? &keys : nullptr);
}

// A command looks for one job, and passing over the other rows is ten times as quick as reading
// them.
const TableContents& PolicyCache::read_rows(const Table& table, const JobKeys* only_for) {
  constexpr int most_passes = 8;
  if (!table.file) return table.contents;
  CachedFile& file = cached(*table.file);
  auto& [contents, times_read] = file.tables[&table];
  const bool lacks_rows =
      contents.only_for && (only_for == nullptr || contents.only_for != *only_for);
  if (times_read == 0 || lacks_rows) {
    const bool passes = only_for != nullptr && times_read < most_passes;
    contents = read_table_file(table, file.content.text(),
                               passes ? std::optional(*only_for) : std::nullopt);
    ++times_read;
  }
  if (contents.error) throw RuleFault(*contents.error);
  return contents;
}

}  // namespace spolicy
