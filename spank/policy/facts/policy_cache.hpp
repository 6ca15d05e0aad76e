// What has been read and compiled for one policy, which itself never changes.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "spank/policy/model/regex.hpp"
#include "spank/policy/model/table.hpp"
#include "spank/policy/tables/list_file.hpp"

namespace spolicy {

struct LuaRun;

// A command, the controller's gate and each thread of a replay has its own. Every part is made on
// first use, since most jobs need only a few of a policy's lists, tables and patterns.
class PolicyCache {
 public:
  const FileContent& content(const ReferencedFile& file) { return cached(file).content; }
  // Null if nothing has needed the file.
  [[nodiscard]] const FileContent* content_if_read(const ReferencedFile& file) const;
  // Takes this for the file's content from now on.
  void replace(const ReferencedFile& file, FileText text);
  // The same for each file that `newer` has read, with what it has made of them.
  void replace_files(PolicyCache newer);

  // These throw RuleFault if the file cannot be read, or a table's file as a whole has an error.
  ListFile& list(const ReferencedFile& file);
  const TableContents& all_rows(const Table& table);
  // It may leave out the rows of other jobs. It is valid until the next call.
  const TableContents& rows_for(const Table& table, const JobKeys& keys);

  // Throws RuleFault if the pattern is not valid.
  const CompiledRegex& compiled(const Regex& regex) {
    return regexes_.try_emplace(&regex, regex).first->second;
  }

  std::shared_ptr<LuaRun> lua_run;

 private:
  struct CachedRows {
    TableContents contents;
    int times_read = 0;
  };
  struct CachedFile {
    FileContent content;
    std::optional<ListFile> list;
    std::map<const Table*, CachedRows> tables;
  };
  CachedFile& cached(const ReferencedFile& file);
  const TableContents& read_rows(const Table& table, const JobKeys* only_for);

  std::map<const ReferencedFile*, CachedFile> files_;
  std::map<const Regex*, CompiledRegex> regexes_;
};

}  // namespace spolicy
