// The running command's own option table and option state, which no header of Slurm's declares.
#pragma once

#include <getopt.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parser/read.hpp"

namespace spolicy {

// The options of the SPANK plugins that have registered so far, ours included.
std::vector<ExtraOption> spank_options(Command command);

// Slurm's options and SPANK's. Building it takes a tenth of a millisecond, so most jobs go without.
class SlurmOptions {
 public:
  SlurmOptions();

  [[nodiscard]] std::span<const option> rows() const { return rows_; }
  [[nodiscard]] const option* find(std::string_view name) const;
  // Those that the parser's table lacks.
  [[nodiscard]] std::vector<ExtraOption> extra_options(Command command) const;

  // Runs getopt_long as Slurm does, over words that start with the program's name or a colon.
  // `row` is null for a word that is no option. Returns the index after the last option.
  using Visitor = std::function<void(int code, const option* row, const char* text)>;
  int parse(std::span<char* const> words, const Visitor& visit) const;

  // As if it had been typed: for a bad value, Slurm prints its message and exits.
  void process(int code, const char* text, bool from_environment = false) const;
  void reset(const option& row) const;

 private:
  void* state_;
  std::shared_ptr<option> table_;
  std::span<const option> rows_;
  std::string letters_;
};

// The name under which the parser reports this option.
std::string_view long_name(const option& row);

}  // namespace spolicy
