// What spolicy prints, and how it lays it out.
#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace spolicy {

void write_output(std::string_view text);
void write_error(std::string_view text);
// "spolicy: SEVERITY: message" on standard error, made printable.
void complain(std::string_view severity, std::string_view message);
bool wants_colour(std::FILE* stream);

// "1 rule", "2 rules".
std::string counted(std::size_t count, std::string_view noun);
// Its length is to 20 as `count` is to `most`, and never 0 for a count above 0.
std::string bar(std::size_t count, std::size_t most);

using Row = std::vector<std::string>;
// The first row is the heading. Columns of numbers are set to the right. Empty without other rows.
std::string table_text(std::vector<Row> rows);

}  // namespace spolicy
