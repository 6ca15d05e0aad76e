#include "spank/cli/sacct/row_layout.hpp"

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "spank/policy/tables/records.hpp"

namespace spolicy {
namespace {

using Pieces = std::vector<std::string_view>;

constexpr std::size_t most_extra_pieces = 256;

Pieces split_by(std::string_view text, std::string_view delimiter) {
  constexpr std::size_t usual_columns = 24;
  Pieces pieces;
  pieces.reserve(usual_columns);
  for (std::size_t end = 0; end != std::string_view::npos;) {
    end = text.find(delimiter);
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), pieces.back().size() + delimiter.size()));
  }
  return pieces;
}

const SacctColumn* column_headed(std::string_view heading) {
  heading = trim(heading);
  if (heading.size() > 2 && heading.starts_with('"') && heading.ends_with('"'))
    heading = heading.substr(1, heading.size() - 2);
  return find_sacct_column(heading);
}

bool is_free_text(const SacctColumn* column) {
  return column->role >= SacctColumn::Role::free_text;
}

// A delimiter can be any text. So it is the one that cuts the most headings out of the line.
std::optional<std::string_view> find_delimiter(std::string_view header) {
  constexpr std::size_t longest_delimiter = 16;
  constexpr std::size_t latest_start = 32;
  std::optional<std::string_view> best;
  std::pair<std::ptrdiff_t, std::ptrdiff_t> most;
  for (std::size_t length = 1; length <= longest_delimiter; ++length) {
    for (std::size_t start = 1; start < latest_start && start + length <= header.size(); ++start) {
      const std::string_view delimiter = header.substr(start, length);
      if (has_part(delimiter, "\"")) continue;
      // Any spaces around the headings are part of it.
      const Pieces headings = split_by(header, delimiter);
      const std::pair found(std::ranges::count_if(headings, column_headed),
                            std::ranges::count_if(headings, find_sacct_column));
      if (found > most) std::tie(best, most) = std::pair(delimiter, found);
    }
  }
  // One such word may be in any line of a log.
  return most.first > 1 || header.starts_with("JobID") ? best : std::nullopt;
}

}  // namespace

std::optional<RowLayout> RowLayout::from_header(std::string_view line) {
  constexpr std::size_t longest_header = 4096;
  if (line.size() > longest_header || line.starts_with('{')) return std::nullopt;
  const auto delimiter = column_headed(line) != nullptr ? "|" : find_delimiter(line);
  if (!delimiter) return std::nullopt;
  RowLayout layout;
  layout.delimiter_ = *delimiter;
  layout.is_quoted_ = line.starts_with('"') && delimiter->size() == 1;
  layout.has_fixed_widths_ = made_of(*delimiter, " ") && has_part(line, layout.delimiter_ + " ");
  for (const std::string_view heading : split_by(line, *delimiter)) {
    const SacctColumn* known = column_headed(heading);
    layout.columns_.push_back(known != nullptr ? known : &other_sacct_column());
  }
  return layout;
}

List RowLayout::missing_columns() const {
  using enum SacctColumn::Role;
  const auto has = [this](SacctColumn::Role role) {
    return std::ranges::count(columns_, role, &SacctColumn::role) > 0;
  };
  List missing;
  if (!has(id)) missing.emplace_back("JobID");
  if (!has(user)) missing.emplace_back("User");
  if (!has(request) && !has(submit_line)) missing.insert(missing.end(), {"ReqTRES", "SubmitLine"});
  return missing;
}

bool RowLayout::ends_with_submit_line() const {
  return columns_.back()->role == SacctColumn::Role::submit_line;
}

bool RowLayout::ends_with_free_text() const { return is_free_text(columns_.back()); }

bool RowLayout::repeats_id() const {
  return columns_.front()->role == SacctColumn::Role::id && columns_.front() == columns_.back();
}

bool RowLayout::starts_with_id(std::string_view line) const {
  return columns_.front()->role == SacctColumn::Role::id && has_part(line, delimiter_) &&
         may_start_row(line);
}

bool RowLayout::may_start_row(std::string_view line) const {
  const Pieces pieces = split_by(line, delimiter_);
  std::string_view first = pieces.front();
  if (first.size() >= 2 && first.starts_with('"')) first = first.substr(1, first.size() - 2);
  const auto before_free_text = std::ranges::find_if(columns_, is_free_text) - columns_.begin();
  return !line.empty() && std::ssize(pieces) > before_free_text &&
         (columns_.front()->role != SacctColumn::Role::id ||
          columns_.front()->can_hold(first, delimiter_));
}

bool RowLayout::is_beyond_a_row(std::string_view text) const {
  constexpr std::size_t longest_row = std::size_t{1} << 20;
  return text.size() > longest_row ||
         split_by(text, delimiter_).size() > columns_.size() + most_extra_pieces;
}

bool RowLayout::has_enough_cells(std::string_view line) const {
  return split_by(line, delimiter_).size() >= columns_.size();
}

std::optional<SacctJob> RowLayout::read_cells(const Pieces& cells) const {
  if (cells.size() != columns_.size() || (repeats_id() && cells.front() != cells.back()))
    return std::nullopt;
  SacctJob job;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (columns_[at]->role == SacctColumn::Role::id &&
        !columns_[at]->can_hold(cells[at], delimiter_))
      return std::nullopt;
    columns_[at]->read(cells[at], job);
  }
  return job;
}

// Some cells hold the delimiter. This tries every way to join the pieces, and reads the cells that
// are the same in all the ways that sacct could have written.
std::optional<SacctJob> RowLayout::read_joined(const Pieces& pieces, bool may_be_step) const {
  const std::size_t width = columns_.size();
  const std::size_t extra = pieces.size() - width;
  if (extra > most_extra_pieces) return std::nullopt;
  // `before` and `after` count the extra pieces that are used up to the cell, and with it.
  struct Way {
    std::size_t column, before, after;
    std::string_view cell;
  };
  std::vector<Way> ways;
  std::vector<bool> reached{true};
  for (std::size_t column = 0; column < width; ++column) {
    std::vector<bool> next(extra + 1);
    for (std::size_t before = 0; before < reached.size(); ++before) {
      for (std::size_t after = before; reached[before] && after <= extra; ++after) {
        const std::string_view cell(pieces[column + before].begin(), pieces[column + after].end());
        const bool may_be_empty = may_be_step || !columns_[column]->is_in_every_job;
        if ((cell.empty() && !may_be_empty) || !columns_[column]->can_hold(cell, delimiter_))
          continue;
        next[after] = true;
        ways.push_back({column, before, after, cell});
      }
    }
    reached = std::move(next);
  }
  if (!reached[extra]) return std::nullopt;

  SacctJob job;
  std::vector<bool> leads_to_end(extra + 1);
  leads_to_end[extra] = true;
  for (std::size_t column = width; column-- > 0;) {
    std::vector<bool> earlier(extra + 1);
    Pieces cells;
    for (; !ways.empty() && ways.back().column == column; ways.pop_back()) {
      if (!leads_to_end[ways.back().after]) continue;
      earlier[ways.back().before] = true;
      cells.push_back(ways.back().cell);
    }
    leads_to_end = std::move(earlier);
    const SacctColumn::Role role = columns_[column]->role;
    if (std::ranges::count(cells, cells.front()) == std::ssize(cells)) {
      columns_[column]->read(cells.front(), job);
    } else if (role == SacctColumn::Role::id || role == SacctColumn::Role::user) {
      return std::nullopt;
    }
  }
  return job;
}

std::optional<SacctJob> RowLayout::read_row(std::string_view row) const {
  // A spreadsheet has saved the file again.
  const bool may_be_quoted =
      delimiter_.size() == 1 && (row.starts_with('"') || has_part(row, delimiter_ + '"'));
  if (is_quoted_ && std::ranges::count(row, '"') % 2 != 0) return std::nullopt;
  if (may_be_quoted) {
    List cells;
    for (CellReader reader(row, delimiter_.front()); !reader.done();)
      cells.emplace_back(reader.take());
    if (auto job = read_cells({cells.begin(), cells.end()})) return job;
  }
  const Pieces pieces = split_by(row, delimiter_);
  if (pieces.size() <= columns_.size()) return read_cells(pieces);
  // An array's id may hold the delimiter, as in 7_[1,3].
  const std::string_view id =
      row.substr(0, has_part(pieces.front(), "[") ? row.find(']') + 1 : pieces.front().size());
  if (repeats_id() && !row.ends_with(delimiter_ + std::string(id))) return std::nullopt;
  auto job = read_joined(pieces, false);
  return job ? job : read_joined(pieces, true);
}

}  // namespace spolicy
