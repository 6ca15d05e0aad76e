#include "spank/plugin/parse_hook.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "spank/host/slurm/libslurm.hpp"
#include "spank/plugin/site_variables.hpp"

namespace spolicy {
namespace {

std::string hook_variable() { return "SLURM_SPANK_" + option_variable(ParseHook::option_name); }

bool starts_with_option(std::span<char* const> words) {
  const std::string_view first = words.size() > 1 ? words[1] : "";
  return first.starts_with('-') && first != "-" && first != "--";
}

// The command's `opt`, whose layout is in no header, as pointer-sized cells.
std::span<char*> option_state() {
  auto* state = &slurm_symbol<char*>(RTLD_DEFAULT, "opt");
  Dl_info info{};
  void* symbol = nullptr;
  if (dladdr1(state, &info, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr) return {};
  return {state, static_cast<const ElfW(Sym)*>(symbol)->st_size / sizeof(char*)};
}

}  // namespace

void ParseHook::arm() { setenv(hook_variable().c_str(), "1", 1); }

// sbatch copies its environment into the job between two components, where no plugin runs. It
// leaves out a value of 256 KiB or more, and --export-file does not clear one either.
void ParseHook::arm_unseen_by_sbatch() {
  setenv(hook_variable().c_str(), std::string(std::size_t{256} << 10, '1').c_str(), 1);
}

void ParseHook::disarm() { unsetenv(hook_variable().c_str()); }

void ParseHook::enter(Command command, std::span<char*> words, const OptionEdits& edits,
                      std::size_t component) {
  if (!starts_with_option(words)) {
    edits.apply(SlurmOptions(), component);
    applied_ = true;
    return;
  }
  words_ = words;
  edits_ = &edits;
  component_ = component;
  word_ = "--" + std::string(option_name);
  if (command == Command::salloc) {
    const auto state = option_state();
    state_before_.assign(state.begin(), state.end());
  }
  displaced_ = std::exchange(words[1], word_.data());
}

void ParseHook::resume() {
  words_[1] = std::exchange(displaced_, nullptr);
  optind = 1;  // After an exception, Slurm's loop takes the words as they were typed.
  if (!state_before_.empty()) mend_submit_line();
  const SlurmOptions slurm;
  const int end = slurm.parse(words_, [&](int code, const option* row, const char* text) {
    if (row == nullptr || !edits_->covers(long_name(*row))) slurm.process(code, text);
  });
  optind = end;
  edits_->apply(slurm, component_);
  applied_ = true;
}

// Between the two calls salloc stores its words for the accounting record, ours among them. That
// is all it does, so the one cell that has changed holds the line.
void ParseHook::mend_submit_line() const {
  const auto state = option_state();
  const auto [cell, before] = std::mismatch(state.begin(), state.end(), state_before_.begin());
  if (cell == state.end() || !std::equal(cell + 1, state.end(), before + 1)) return;
  *cell = slurm_symbol<char*(int, char**)>(RTLD_DEFAULT, "slurm_option_get_argv_str")(
      static_cast<int>(words_.size()), words_.data());
}

bool ParseHook::take_applied() {
  if (awaits_word()) words_[1] = std::exchange(displaced_, nullptr);
  return std::exchange(applied_, false);
}

}  // namespace spolicy
