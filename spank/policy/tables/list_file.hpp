// The entries of a list file, one on each line.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spolicy {

class ListFile {
 public:
  // The text must outlive it.
  explicit ListFile(std::string_view text) : text_(text) {}

  [[nodiscard]] std::size_t size_in_bytes() const { return text_.size(); }
  [[nodiscard]] std::vector<std::string_view> lines() const;
  bool has_line(std::string_view wanted, bool ignore_case);
  // The entries, each with a newline. Nothing if there are more than a user has groups.
  const std::optional<std::string>& lines_if_few();
  // Makes every later search quick, in time linear in the file's size.
  void build_index();

 private:
  // The slot of the index that holds the line, or else the empty one where it belongs.
  std::string_view& slot_for(std::string_view line, bool ignore_case);

  std::string_view text_;
  int searches_ = 0;
  // A hash table of the lines. It is one block, since a list may have a million of them.
  std::vector<std::string_view> index_;
  bool counted_ = false;
  std::optional<std::string> few_lines_;
};

}  // namespace spolicy
