// The running command's own table of options.
#pragma once

#include <getopt.h>

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "parser/read.hpp"
#include "spank/host/slurm/private_symbols.hpp"

namespace spolicy {

// The options of the SPANK plugins that have registered so far, ours included.
std::vector<ExtraOption> spank_options(Command command);

// Slurm's options and the SPANK plugins'. It takes 0.1 ms to build, so most jobs never build it.
class SlurmOptions {
 public:
  SlurmOptions();

  [[nodiscard]] std::span<const option> rows() const { return rows_; }
  [[nodiscard]] const option* find(std::string_view name) const;
  // The options that the parser's table lacks.
  [[nodiscard]] std::vector<ExtraOption> extra_options(Command command) const;

  // Runs getopt_long as Slurm does, over words that start with the program's name or a colon.
  // `row` is null for a word that is no option. Returns the index after the last option.
  using Visitor = std::function<void(int code, const option* row, const char* text)>;
  int parse(std::span<char* const> words, const Visitor& visit) const;

 private:
  CommandOptionTable table_;
  std::span<const option> rows_;
};

// Puts the option back to its default, as if it had never been given.
void reset_option(const option& row);

// The name under which the parser reports this option.
std::string_view long_name(const option& row);

}  // namespace spolicy
