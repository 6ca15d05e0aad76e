// Writes spolicy's output, and formats counts and tables.
#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace spolicy {

void write_output(std::string_view text);
void write_error(std::string_view text);
// "spolicy: SEVERITY: message" on standard error, with control characters escaped.
void print_message(std::string_view severity, std::string_view message);

// "1 rule", "2 rules".
std::string counted(std::size_t count, std::string_view noun);
// A bar of "#" for a chart: 20 long when `count` is `most`, and rounded up.
std::string bar(std::size_t count, std::size_t most);

using Row = std::vector<std::string>;
// The first row is the heading. Numbers are right-aligned. A heading alone gives no text.
std::string table_text(std::vector<Row> rows);

}  // namespace spolicy
