// Holds a command's options while they are read, as slurm_opt_t does in Slurm.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/parse_result.hpp"
#include "parser/options/option_table.hpp"

namespace spolicy {

class OptionStore {
 public:
  // Given an option, names the other one that Slurm stores in the same field, if there is one.
  using SharedStorageLookup = std::optional<std::string_view> (*)(std::string_view option);

  OptionStore(Command command, Release release, SharedStorageLookup shares_storage_with)
      : command_(command), release_(release), shares_storage_with_(shares_storage_with) {}

  // Checks the value and replaces the option's earlier one. A few list options add to it instead.
  MaybeStop set(GivenOption given);
  MaybeStop set_all(std::span<const GivenOption> options);
  // Adds to the option's earlier value, with a comma between.
  enum class End : std::uint8_t { front, back };
  void extend(GivenOption given, End end);
  // For an option that Slurm holds once it has read the directives and the environment. If they and
  // the earlier components do not explain it, a cli_filter set it before them.
  void set_filter_default(GivenOption held);
  // For an environment variable that turns a flag off, such as SBATCH_REQUEUE=0.
  void unset(std::string_view name);

  [[nodiscard]] Component& current() { return current_; }
  // Returns the component that was read, and keeps only the options that the next one inherits.
  Component finish_component();
  // The same for sbatch's first pass, whose options the second pass reads again.
  void finish_first_pass();
  // The current options, plus those that the environment or the first pass set earlier and that
  // have since been reset. Slurm clears the values of those but still marks them as set, so they
  // still cause conflicts. They are listed without values.
  Component with_reset_options();

  // Returns nothing for an option that is not in the table, such as a plugin's.
  [[nodiscard]] std::optional<OptionTraits> traits_of(std::string_view name) const;

  [[nodiscard]] Command command() const { return command_; }
  [[nodiscard]] Release release() const { return release_; }

 private:
  void add_mail_types(GivenOption given);
  void add_filter_mail_types(const GivenOption& held);
  void drop_overwritten_options();
  void drop_uninherited_options();
  void update_marked_as_set();

  Command command_;
  Release release_;
  SharedStorageLookup shares_storage_with_;
  Component current_;
  // The options that the environment or sbatch's first pass has set, even if since reset.
  std::vector<std::string> marked_as_set_;
  std::size_t options_read_ = 0;
  bool mail_wanted_ = false;  // The value of --mail-type so far is not NONE.
};

}  // namespace spolicy
