// Splits the rows of `sacct -P` into cells, by what its header shows.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spank/cli/sacct/columns.hpp"

namespace spolicy {

class RowLayout {
 public:
  // Nothing if the line is not a header of sacct's.
  static std::optional<RowLayout> from_header(std::string_view line);

  // The columns that replay needs and the header lacks, such as "User".
  [[nodiscard]] List missing_columns() const;
  // As sacct prints without -P. It then cuts the values short.
  [[nodiscard]] bool has_fixed_widths() const { return has_fixed_widths_; }
  [[nodiscard]] bool ends_with_submit_line() const;
  [[nodiscard]] bool has_enough_cells(std::string_view line) const;
  // Nothing if the text is not one whole row. A step has the id 0.
  [[nodiscard]] std::optional<SacctJob> read_row(std::string_view row) const;

 private:
  [[nodiscard]] std::optional<SacctJob> read_cells(
      const std::vector<std::string_view>& cells) const;
  [[nodiscard]] std::optional<SacctJob> read_joined(const std::vector<std::string_view>& pieces,
                                                    bool may_be_step) const;

  std::string delimiter_;
  std::vector<const SacctColumn*> columns_;
  bool has_fixed_widths_ = false;
};

}  // namespace spolicy
