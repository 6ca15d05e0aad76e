// Registers the --site-* options with the running command, and collects the values that it parses.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "parser/model/submission.hpp"
#include "spank/plugin/command/spank.hpp"
#include "spank/plugin/read/guessed_options.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

class SiteOptions {
 public:
  // The number that Slurm passes to the callback. The policy's options follow, in order.
  enum Number : std::uint8_t { rules, check, first_declared };

  // Options can be registered only while the plugin is being initialised.
  void register_built_in(spank_t spank, spank_opt_cb_f callback);
  void add(spank_t spank, const SiteOption& option);
  // For a policy whose [option] tables may not have loaded. Registers any --site-NAME that the job
  // has, so that it still submits, and returns whether it found one. The value is not checked.
  bool add_guessed(spank_t spank, const TypedOptions& typed);

  void record_given(int number, const char* text);
  [[nodiscard]] std::span<const SiteOption> declared() const { return declared_; }
  // The options that Slurm has parsed so far. They are exported if the job could not be checked.
  [[nodiscard]] const Component& given() const { return given_; }

 private:
  spank_opt_cb_f callback_ = nullptr;
  std::vector<SiteOption> declared_;
  Component given_;
};

// Whether the words may hold a site option or ask for --help. It is quick, and may wrongly say yes.
bool may_need_site_options(std::span<char* const> words);
// Whether --site-rules is among the first component's options.
bool asks_for_rules(std::span<char* const> words);

}  // namespace spolicy
