// A file that the policy names: a list, or the site's Lua.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "spank/policy/model/diagnostic.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

using FileText = std::variant<std::string, Failure>;
using FileReader = std::function<FileText(const std::string& path)>;

// It is read on first use, since most jobs need only a few of a policy's lists.
class ReferencedFile {
 public:
  ReferencedFile(std::string path, Location named_at, FileReader read);
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Location& named_at() const { return named_at_; }

  // These throw RuleFault if the file cannot be read.
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] bool has_line(std::string_view wanted, bool ignore_case) const;
  // The first entry that is not UTF-8 or holds a control character, escaped for printing.
  [[nodiscard]] std::optional<std::string> unprintable_line() const;

 private:
  std::string path_;
  Location named_at_;
  FileReader read_;
  mutable std::optional<FileText> content_;
  mutable int searches_ = 0;
  mutable std::vector<std::string_view> index_;  // The lines, sorted without regard to case.
};

}  // namespace spolicy
