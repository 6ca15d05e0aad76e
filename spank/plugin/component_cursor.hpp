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
  // From the program's name or this component's colon to the end.
  [[nodiscard]] std::span<char*> words() const { return words_.subspan(start_); }

  // Slurm has parsed this component, and stopped at `optind`.
  void finish(int optind);
  // How what Slurm has just done belies the parser's reading, if it does.
  [[nodiscard]] std::optional<std::string> disagreement(const ParseResult& reading) const;
  // Whether Slurm has verified all that it is going to, as far as the reading tells.
  [[nodiscard]] bool is_last(const ParseResult& reading) const;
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
