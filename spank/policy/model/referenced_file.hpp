// A file that the policy names: a list, a table, or the site's Lua.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "spank/policy/model/diagnostic.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// A file that is rewritten in place, as by `cmd > users.txt`, is first empty and then partly there.
// It is taken to be finished once it has not changed for this long.
inline constexpr std::chrono::seconds changing_file_settles{1};
inline constexpr std::chrono::seconds empty_file_settles{10};

using FileText = std::variant<std::string, Failure>;
using FileReader = std::function<FileText(const std::string& path)>;

enum class FileUse : std::uint8_t { list, table, lua };

// Without the blanks around it. A name that is pasted from a web page may have non-breaking ones.
std::string_view trim_list_entry(std::string_view entry);

// It is read on first use, since most jobs need only a few of a policy's lists.
class ReferencedFile {
 public:
  ReferencedFile(std::string path, Location named_at, FileReader read, FileUse use = FileUse::list);
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Location& named_at() const { return named_at_; }

  [[nodiscard]] FileUse use() const { return use_; }
  // It changes whenever the content is replaced.
  [[nodiscard]] std::size_t version() const { return version_; }

  // These throw RuleFault if the file cannot be read.
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] bool has_line(std::string_view wanted, bool ignore_case) const;
  [[nodiscard]] std::vector<std::string_view> lines() const;
  // The entries, each with a newline. Nothing if there are more than a user has groups.
  [[nodiscard]] const std::optional<std::string>& lines_if_few() const;
  // The first entry that is not UTF-8 or holds a control character, escaped for printing.
  [[nodiscard]] std::optional<std::string> unprintable_line() const;
  // Makes every later search quick, in time linear in the file's size.
  void build_index() const;

  // The number of bytes that were read. Nothing if it has not been read, or could not be.
  [[nodiscard]] std::optional<std::size_t> size_read() const;
  // Takes this for the file's content from now on.
  void replace(FileText content) const;

 private:
  // The slot of the index that holds the line, or else the empty one where it belongs.
  [[nodiscard]] std::string_view& slot_for(std::string_view line, bool ignore_case) const;

  std::string path_;
  Location named_at_;
  FileReader read_;
  FileUse use_;
  mutable std::size_t version_ = 0;
  mutable std::optional<FileText> content_;
  mutable int searches_ = 0;
  // A hash table of the lines. It is one block, since a list may have a million of them.
  mutable std::vector<std::string_view> index_;
  mutable bool counted_ = false;
  mutable std::optional<std::string> few_lines_;
};

}  // namespace spolicy
