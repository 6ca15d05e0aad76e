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
  [[nodiscard]] bool ends_with_free_text() const;
  // By a quote around each cell, or by JobID as both the first column and the last.
  [[nodiscard]] bool shows_end_of_row() const { return is_quoted_ || repeats_id(); }

  // These are for a text that is not a whole row.
  [[nodiscard]] bool has_enough_cells(std::string_view line) const;
  [[nodiscard]] bool starts_with_id(std::string_view line) const;
  [[nodiscard]] bool may_start_row(std::string_view line) const;
  // No further line can make a row of it.
  [[nodiscard]] bool is_beyond_a_row(std::string_view text) const;

  // Nothing if the text is not one whole row. A step has the id 0.
  [[nodiscard]] std::optional<SacctJob> read_row(std::string_view row) const;

 private:
  [[nodiscard]] bool repeats_id() const;
  [[nodiscard]] std::optional<SacctJob> read_cells(
      const std::vector<std::string_view>& cells) const;
  [[nodiscard]] std::optional<SacctJob> read_joined(const std::vector<std::string_view>& pieces,
                                                    bool may_be_step) const;

  std::string delimiter_;
  std::vector<const SacctColumn*> columns_;
  bool has_fixed_widths_ = false;
  bool is_quoted_ = false;
};

}  // namespace spolicy
