#include "spank/cli/common/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

std::size_t characters_in(std::string_view utf8) {
  return static_cast<std::size_t>(std::ranges::count_if(
      utf8, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

// A failed write is reported by run_spolicy, which checks the stream at the end.
void write_output(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stdout); }

void write_error(std::string_view text) {
  (void)std::fflush(stdout);
  (void)std::fwrite(text.data(), 1, text.size(), stderr);
}

void print_message(std::string_view severity, std::string_view message) {
  write_error(fmt::format("spolicy: {}: {}\n", severity, printable(message)));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string bar(std::size_t count, std::size_t most) {
  constexpr std::size_t longest = 20;
  std::string text;
  if (count > 0) text.assign((count * longest + most - 1) / most, '#');
  return text;
}

std::string table_text(std::vector<Row> rows) {
  if (rows.size() < 2) return {};
  std::vector<std::size_t> widths(rows.front().size());
  for (auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths.at(column) = std::max(widths.at(column), characters_in(row[column]));
    }
  }
  std::string text = "\n";
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - characters_in(row[column]), ' ');
      const bool right = column > 0 && is_number(rows[1].at(column));
      text += (right ? padding + row[column] : row[column] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace spolicy
