// Follows the command from one component of a heterogeneous job to the next.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "parser/read.hpp"

namespace spolicy {

class ComponentCursor {
 public:
  ComponentCursor(Command command, std::span<char*> words) : command_(command), words_(words) {}

  [[nodiscard]] std::size_t index() const { return index_; }
  // The words from the program's name or this component's colon to the end.
  [[nodiscard]] std::span<char*> words() const { return words_.subspan(start_); }

  // Call it when Slurm has parsed this component, with the `optind` at which it stopped.
  void set_end_of_options(int optind);
  // How Slurm's handling of this component contradicts the parser's result, if it does.
  [[nodiscard]] std::optional<std::string> disagreement(const ParseResult& parsed) const;
  // Whether, going by the parser's result, Slurm has no more components to verify.
  [[nodiscard]] bool is_last(const ParseResult& parsed) const;
  void advance();

 private:
  [[nodiscard]] bool is_colon(std::size_t position) const;
  [[nodiscard]] std::optional<std::size_t> next_colon() const;
  [[nodiscard]] std::optional<std::string> disagreement_with(const Submission& submission) const;

  Command command_;
  std::span<char*> words_;
  std::size_t index_ = 0;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

}  // namespace spolicy
