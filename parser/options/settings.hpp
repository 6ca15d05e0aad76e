// The options of a command as it reads them, one after another and component after component.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/parse_result.hpp"
#include "parser/options/option_table.hpp"

namespace spolicy {

class Settings {
 public:
  Settings(Command command, Release release) : command_(command), release_(release) {}

  // Checks the value and lets it replace the option's earlier one or, for a few lists, add to it.
  MaybeHalt set(GivenOption given);
  MaybeHalt set_all(std::span<const GivenOption> options);
  // Adds to the option's earlier value, with a comma between.
  enum class End : std::uint8_t { front, back };
  void extend(GivenOption given, End end);
  // As a variable does that turns a flag off.
  void unset(std::string_view name);

  [[nodiscard]] Component& current() { return current_; }
  // Gives the component that was read, and keeps what the next one inherits.
  Component finish_component();
  // The same for sbatch's first pass, whose options the second pass reads again.
  void finish_first_pass();
  // The options so far and, without values, those that the environment or the first pass once set.
  // Slurm forgets their values but not that they were set, and still finds conflicts with them.
  Component with_leftovers();

  // Nothing for an extra option.
  [[nodiscard]] std::optional<Form> form_of(std::string_view name) const;

  [[nodiscard]] Command command() const { return command_; }
  [[nodiscard]] Release release() const { return release_; }

 private:
  void add_mail_types(GivenOption given);
  void drop_uninherited_options();
  void note_leftovers();

  Command command_;
  Release release_;
  Component current_;
  std::vector<std::string> leftovers_;
  std::size_t count_ = 0;
  bool mail_wanted_ = false;  // The value of --mail-type so far is not NONE.
};

}  // namespace spolicy
