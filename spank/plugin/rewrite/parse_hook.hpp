// Changes a command's options after it has parsed a component, and before it derives task counts
// and variables from them. SPANK has no hook at that point, so this builds one from the callback of
// a SPANK option:
//
// 1. request_call sets the option's environment variable. That makes Slurm call the callback just
//    before it parses the command line.
// 2. In that call, before_getopt_loop replaces the component's first word in argv with the option.
//    That makes Slurm call the callback again, from inside its getopt loop.
// 3. In that call, inside_getopt_loop puts the word back, passes the component's options to Slurm's
//    own functions, and applies the edits. Slurm's loop then finds no option left.
//
// Changing the options in the post-option hook would be simpler, but Slurm has derived values from
// them by then. Running the command again with new words would repeat its whole start-up.
//
// tests/cluster/plugin/test_parse_hook.py tests each undocumented behaviour that this relies on.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spank/plugin/rewrite/option_edits.hpp"

namespace spolicy {

class ParseHook {
 public:
  // This option is always registered. It takes no value, so its callback gets a text only when the
  // variable caused the call.
  static constexpr std::string_view option_name = "site-check";

  // For the next component that Slurm parses.
  static void request_call();
  static void request_call_hidden_from_job();
  static void clear_request();

  // `words` are main's own argv, from the program's name or the component's colon onwards.
  void before_getopt_loop(Command command, std::span<char*> words, const OptionEdits& edits,
                          std::size_t component);
  [[nodiscard]] bool has_swapped_word() const { return original_word_ != nullptr; }
  void inside_getopt_loop();
  // Returns whether this component's edits were applied. Restores argv if they were not.
  bool finish_component();

 private:
  void restore_submit_line() const;

  std::span<char*> words_;
  const OptionEdits* edits_ = nullptr;
  std::size_t component_ = 0;
  std::string hook_word_;
  char* original_word_ = nullptr;
  std::vector<char*> salloc_options_before_;
  bool applied_ = false;
};

}  // namespace spolicy
