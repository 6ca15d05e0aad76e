#include "spank/plugin/rewrite/parse_hook.hpp"

#include <getopt.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "spank/host/slurm/private_symbols.hpp"
#include "spank/plugin/variables/site_variables.hpp"

namespace spolicy {
namespace {

std::string hook_variable() { return "SLURM_SPANK_" + option_variable(ParseHook::option_name); }

bool starts_with_option(std::span<char* const> words) {
  const std::string_view first = words.size() > 1 ? words[1] : "";
  return first.starts_with('-') && first != "-" && first != "--";
}

}  // namespace

void ParseHook::request_call() { setenv(hook_variable().c_str(), "1", 1); }

// Between two components, where no plugin runs, sbatch copies its environment into the job. The
// variable must not end up there. sbatch skips a variable whose value has 256 KiB or more, both
// when it copies the environment and when it clears it for --export-file.
void ParseHook::request_call_hidden_from_job() {
  setenv(hook_variable().c_str(), std::string(std::size_t{256} << 10, '1').c_str(), 1);
}

void ParseHook::clear_request() { unsetenv(hook_variable().c_str()); }

void ParseHook::before_getopt_loop(Command command, std::span<char*> words,
                                   const OptionEdits& edits, std::size_t component) {
  // With no option on the command line, Slurm has already seen all of the component's options.
  if (!starts_with_option(words)) {
    edits.apply(SlurmOptions(), component);
    applied_ = true;
    return;
  }
  words_ = words;
  edits_ = &edits;
  component_ = component;
  hook_word_ = "--" + std::string(option_name);
  if (command == Command::salloc) {
    const auto memory = command_options_memory();
    salloc_options_before_.assign(memory.begin(), memory.end());
  }
  original_word_ = std::exchange(words[1], hook_word_.data());
}

void ParseHook::inside_getopt_loop() {
  words_[1] = std::exchange(original_word_, nullptr);
  optind = 1;  // If what follows throws, Slurm's loop parses the words as they were typed.
  if (!salloc_options_before_.empty()) restore_submit_line();
  const SlurmOptions slurm;
  const int end = slurm.parse(words_, [&](int code, const option* row, const char* text) {
    if (row == nullptr || !edits_->covers(long_name(*row))) set_command_option(code, text, false);
  });
  optind = end;
  edits_->apply(slurm, component_);
  applied_ = true;
}

// Between the two calls of the callback, salloc joins argv into the submit line for the accounting
// record, so the line has the swapped word in it. No header gives the offset of that field. But
// salloc changes no other field meanwhile, so it is the one pointer that differs from before.
void ParseHook::restore_submit_line() const {
  const auto now = command_options_memory();
  const auto [changed, before] =
      std::mismatch(now.begin(), now.end(), salloc_options_before_.begin());
  if (changed == now.end() || !std::equal(changed + 1, now.end(), before + 1)) return;
  *changed = create_submit_line(words_);
}

bool ParseHook::finish_component() {
  if (has_swapped_word()) words_[1] = std::exchange(original_word_, nullptr);
  return std::exchange(applied_, false);
}

}  // namespace spolicy
