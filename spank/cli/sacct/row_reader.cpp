// Finds where the rows of `sacct -P` end. sacct does not escape the line breaks in a name, a
// comment or a command, so a row may have many lines, and one of those may look like a row.
#include "spank/cli/sacct/row_reader.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>
#include <utility>

#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_lines_in_row = 1000;

bool mentions_any(std::string_view row, std::initializer_list<std::string_view> options) {
  return std::ranges::any_of(options, [row](auto option) { return has_part(row, option); });
}

bool has_code(std::string_view row) { return mentions_any(row, {"--wrap", "sh -c ", "sh -lc "}); }

// sacct sorts its jobs by this.
auto sacct_order(const SacctJob& job) {
  const bool is_later_in_second = job.submitted && job.kind == SacctJob::Kind::array;
  return std::tuple(job.submitted, is_later_in_second, job.id);
}

class RowReader {
 public:
  RowReader(InputFile& file, const RowLayout& layout, const RowVisitors& visit)
      : file_(file), layout_(layout), visit_(visit) {}

  void read(std::size_t header_line) {
    for (; lines_read_ < header_line; ++lines_read_) file_.read_line(header_);
    while (has_line(0)) {
      if (auto row = take_row()) {
        start_row(*std::move(row));
        continue;
      }
      const Line& line = lines_.front();
      if (continues_last_cell(line.text)) {
        last_->text.append("\n").append(line.text);
        ++last_->added_lines;
      } else if (!trim(line.text).empty()) {
        visit_.damaged(line.number, "its cells do not fit the header");
      }
      lines_.pop_front();
    }
    finish_row();
  }

 private:
  struct Line {
    std::size_t number;
    std::string text;
    std::optional<SacctJob> job;  // If it is a row by itself.
    std::size_t added_lines = 0;
  };

  bool has_line(std::size_t index) {
    for (std::string text; lines_.size() <= index;) {
      const InputFile::Line result = file_.read_line(text);
      if (result == InputFile::Line::end) return false;
      ++lines_read_;
      if (result == InputFile::Line::too_long) {
        visit_.damaged(lines_read_, "it is longer than 1 MiB");
      } else if (text != header_) {
        auto job = layout_.read_row(text);
        lines_.push_back({lines_read_, std::exchange(text, {}), std::move(job)});
      }
    }
    return true;
  }

  // The row that starts at the next line, with as many lines as it takes to have all its cells.
  std::optional<Line> take_row() {
    std::size_t count = 1;
    if (Line& first = lines_.front(); !first.job) {
      if (!layout_.may_start_row(first.text)) return std::nullopt;
      std::string text = first.text;
      while (!first.job && count < most_lines_in_row && !layout_.is_beyond_a_row(text) &&
             has_line(count)) {
        // Otherwise a row that was cut short would swallow the next.
        if (lines_[count].job && !layout_.shows_end_of_row() && !has_code(text)) break;
        first.job = layout_.read_row(text.append("\n").append(lines_[count++].text));
      }
      if (!first.job) return std::nullopt;
      first.text = std::move(text);
    }
    Line row = std::move(lines_.front());
    lines_.erase(lines_.begin(), lines_.begin() + static_cast<std::ptrdiff_t>(count));
    return row;
  }

  [[nodiscard]] bool continues_last_cell(const std::string& line) const {
    if (!last_ || last_->added_lines >= most_lines_in_row || !layout_.ends_with_free_text() ||
        trim(line).empty() || layout_.has_enough_cells(line)) {
      return false;
    }
    return !layout_.starts_with_id(line) &&
           (!layout_.ends_with_submit_line() || has_code(last_->text) ||
            mentions_any(last_->text, {" -c ", " -J", "--job-name", "--comment"}));
  }

  // Where nothing marks the end of a command, only the order of the rows shows that a line is none.
  bool is_out_of_place(const SacctJob& job) {
    if (!last_ || !is_sorted_ || job.id == 0 || last_->job->id == 0 ||
        !layout_.ends_with_submit_line() || layout_.shows_end_of_row() || !has_code(last_->text)) {
      return false;
    }
    constexpr Count usual_gap = 100;
    const SacctJob& before = *last_->job;
    if (!has_line(0) || !lines_.front().job) {
      return !users_.contains(job.user) &&
             (sacct_order(job) < sacct_order(before) || job.id > before.id + usual_gap);
    }
    const SacctJob& after = *lines_.front().job;
    if (after.id == 0 || sacct_order(after) < sacct_order(before)) return false;
    return sacct_order(job) < sacct_order(before) || sacct_order(after) < sacct_order(job) ||
           (job.id == after.id && job.user != after.user);
  }

  void start_row(Line row) {
    const SacctJob& job = *row.job;
    if (is_out_of_place(job)) {
      visit_.damaged(row.number,
                     "it is out of sacct's order, and may be part of the command above it. "
                     "Name JobID again as the last column, to show where each row ends");
      return;
    }
    if (last_ && job.id != 0 && sacct_order(job) < sacct_order(*last_->job)) is_sorted_ = false;
    users_.insert(job.user);
    finish_row();
    last_ = std::move(row);
  }

  void finish_row() {
    if (!last_) return;
    const auto longer = last_->added_lines > 0 ? layout_.read_row(last_->text) : std::nullopt;
    visit_.job(longer ? *longer : *last_->job);
  }

  InputFile& file_;
  const RowLayout& layout_;
  const RowVisitors& visit_;
  std::string header_;
  std::size_t lines_read_ = 0;
  std::deque<Line> lines_;    // Those that are read and not yet used.
  std::optional<Line> last_;  // A whole row, whose last cell may go on.
  bool is_sorted_ = true;
  std::set<std::string> users_;
};

}  // namespace

void read_sacct_rows(InputFile& file, std::size_t header_line, const RowLayout& layout,
                     const RowVisitors& visit) {
  RowReader(file, layout, visit).read(header_line);
}

}  // namespace spolicy
