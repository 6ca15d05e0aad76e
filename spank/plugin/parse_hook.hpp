// A way into the command after it has parsed a component's options and before it derives task
// counts and variables from them. SPANK has no such hook, so this makes one of an option's
// callback.
//
// A variable makes Slurm call the callback just before it parses the command line. The callback
// puts our option in place of the component's first word, and so is called again from inside
// Slurm's getopt loop. There it puts the word back, takes the component's options through Slurm's
// own functions, and applies the edits. Slurm's loop then finds nothing left to do.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spank/plugin/option_edits.hpp"

namespace spolicy {

class ParseHook {
 public:
  // Always registered, and a flag: its callback gets a text only from the variable.
  static constexpr std::string_view option_name = "site-check";

  // Asks for a call of `enter` while Slurm parses its next component.
  static void arm();
  static void arm_unseen_by_sbatch();
  static void disarm();

  // `words` are main's own, from the program's name or the component's colon onwards.
  void enter(Command command, std::span<char*> words, const OptionEdits& edits,
             std::size_t component);
  [[nodiscard]] bool awaits_word() const { return displaced_ != nullptr; }
  void resume();
  // Whether the edits were applied since the last call.
  bool take_applied();

 private:
  void mend_submit_line() const;

  std::span<char*> words_;
  const OptionEdits* edits_ = nullptr;
  std::size_t component_ = 0;
  std::string word_;
  char* displaced_ = nullptr;
  std::vector<char*> state_before_;  // Of salloc only.
  bool applied_ = false;
};

}  // namespace spolicy
