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

// It holds none of the file's content. A PolicyCache reads that when a job first needs it, since
// most jobs need only a few of a policy's lists.
class ReferencedFile {
 public:
  ReferencedFile(std::string path, Location named_at, FileReader read, FileUse use);
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Location& named_at() const { return named_at_; }
  [[nodiscard]] FileUse use() const { return use_; }
  [[nodiscard]] FileText read() const { return read_(path_); }

 private:
  std::string path_;
  Location named_at_;
  FileReader read_;
  FileUse use_;
};

// What such a file held when it was read, or why it could not be.
class FileContent {
 public:
  FileContent(const ReferencedFile& file, FileText text);
  [[nodiscard]] const std::string& path() const { return file_.path(); }
  [[nodiscard]] const Location& named_at() const { return file_.named_at(); }

  // Without its byte order mark. Throws RuleFault if the file could not be read.
  [[nodiscard]] std::string_view text() const;
  // In bytes. Nothing if it could not be read.
  [[nodiscard]] std::optional<std::size_t> size() const;

 private:
  const ReferencedFile& file_;
  FileText text_;
};

}  // namespace spolicy
