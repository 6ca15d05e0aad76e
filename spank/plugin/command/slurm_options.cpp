#include "spank/plugin/command/slurm_options.hpp"

#include <algorithm>
#include <climits>

#include "parser/model/release_differences.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

std::span<const option> rows_of(const option* table) {
  std::size_t count = 0;
  while (table != nullptr && table[count].name != nullptr) ++count;
  return {table, count};
}

Arity arity_of(const option& row) {
  if (row.has_arg == no_argument) return Arity::none;
  return row.has_arg == required_argument ? Arity::required : Arity::optional;
}

std::vector<ExtraOption> unknown_to_parser(std::span<const option> rows, Command command) {
  std::vector<ExtraOption> extra;
  for (const option& row : rows) {
    const Option* known = find_option(row.name);
    if (known != nullptr && exists_in(*known, command, built_for)) continue;
    extra.push_back({row.name, arity_of(row)});
    if (row.val > 0 && row.val <= SCHAR_MAX) extra.back().letter = static_cast<char>(row.val);
  }
  return extra;
}

// In 24.05 and 24.11.0, a reset leaves ntasks_opt_set, so srun does not count the tasks again for
// the nodes that it gets. That flag follows ntasks_set, which is the one byte that a reset changes
// when the count is 1.
void reset_task_count(const option& row) {
  set_command_option(row.val, "1", false);
  const auto now = std::as_writable_bytes(command_options_memory());
  const std::vector<std::byte> before(now.begin(), now.end());
  reset_command_option(row.name);
  const auto [flag, old] = std::ranges::mismatch(now, before);
  if (now.end() - flag > 1 && std::equal(flag + 1, now.end(), old + 1) && flag[1] == std::byte{1})
    flag[1] = std::byte{0};
}

}  // namespace

std::vector<ExtraOption> spank_options(Command command) {
  return unknown_to_parser(rows_of(create_spank_option_table().get()), command);
}

SlurmOptions::SlurmOptions()
    : table_(create_command_option_table()), rows_(rows_of(table_.long_options.get())) {}

const option* SlurmOptions::find(std::string_view name) const {
  const auto found = std::find_if(rows_.begin(), rows_.end(),
                                  [name](const option& row) { return row.name == name; });
  return found == rows_.end() ? nullptr : &*found;
}

std::vector<ExtraOption> SlurmOptions::extra_options(Command command) const {
  return unknown_to_parser(rows_, command);
}

int SlurmOptions::parse(std::span<char* const> words, const Visitor& visit) const {
  int end = 1;
  optind = 0;
  while (true) {
    const int code = getopt_long(static_cast<int>(words.size()), words.data(),
                                 table_.short_options.c_str(), table_.long_options.get(), nullptr);
    if (code == -1) return end;
    end = optind;
    const auto row = std::find_if(rows_.begin(), rows_.end(),
                                  [code](const option& each) { return each.val == code; });
    visit(code, row == rows_.end() ? nullptr : &*row, optarg);
  }
}

void reset_option(const option& row) {
  // From 23.02, resetting --nodes leaves a list of sizes (-N 1,4,8) in place. Setting the option
  // first clears the list.
  if (long_name(row) == "nodes") set_command_option(row.val, "1", false);
  if (long_name(row) == "ntasks" && by_release::ntasks_needs_own_reset(built_for)) {
    reset_task_count(row);
  } else {
    reset_command_option(row.name);
  }
}

std::string_view long_name(const option& row) {
  const Option* known = find_option(row.name);
  return known != nullptr ? known->name : row.name;
}

}  // namespace spolicy
