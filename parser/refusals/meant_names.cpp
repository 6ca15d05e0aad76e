#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "parser/options/option_table.hpp"
#include "parser/refusals/guesses.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// What an option was called in an old Slurm or is called by other schedulers, and then its name.
constexpr auto other_names = std::to_array<std::array<std::string_view, 2>>({
    {"workdir work-dir wd cwd dir directory", "chdir"},
    {"memory ram mem-per-node memory-per-node", "mem"},
    {"memory-per-cpu mem-per-core", "mem-per-cpu"},
    {"walltime wall-time timelimit time-limit runtime", "time"},
    {"cpu cpus ncpus cores-per-task", "cpus-per-task"},
    {"ngpus num-gpus", "gpus"},
    {"nnodes num-nodes", "nodes"},
    {"task num-tasks nprocs np", "ntasks"},
    {"queue", "partition"},
    {"project", "account"},
    {"name", "job-name"},
    {"share shared", "oversubscribe"},
    {"email mail-to email-user", "mail-user"},
    {"stdout log", "output"},
    {"stderr", "error"},
});

// For a name that the command does not have.
std::string describe_unknown(const std::string& typed, const Option* option,
                             const Invocation& invocation) {
  const std::string_view command = to_text(invocation.command);
  for (const Command other : {Command::srun, Command::sbatch, Command::salloc}) {
    if (option != nullptr && exists_in(*option, other, invocation.release))
      return fmt::format("{} is an option of {}, and not of {}", typed, to_text(other), command);
  }
  if (option != nullptr)
    return fmt::format("Slurm {} has no option {}", to_text(invocation.release), typed);
  return fmt::format("{} has no option {} on this cluster", command, typed);
}

MeantNames meant_letters(char letter, std::span<const GetoptEntry> getopt_table,
                         const Invocation& invocation) {
  MeantNames meant;
  for (const GetoptEntry& entry : getopt_table) {
    if (entry.letter == letter) return {{&entry}};
    if (entry.letter && equal_ignoring_case({&letter, 1}, {&*entry.letter, 1}))
      meant.options = {&entry};
  }
  meant.cause = describe_unknown({'-', letter}, nullptr, invocation);
  return meant;
}

}  // namespace

bool is_typo_of(std::string_view typed, std::string_view word) {
  const std::size_t most = typed.size() > 5 ? 2 : typed.size() > 2 ? 1 : 0;
  return typed.size() <= word.size() + most &&
         edit_distance(lower_case(typed), lower_case(word)) <= most;
}

MeantNames meant_names(const std::string& name, std::span<const GetoptEntry> getopt_table,
                       const Invocation& invocation) {
  if (name.size() == 1) return meant_letters(name[0], getopt_table, invocation);
  std::string plain = lower_case(name);
  std::ranges::replace(plain, '_', '-');
  const auto is_other_name = [&plain](const GetoptEntry& entry) {
    return std::ranges::any_of(other_names, [&](const auto& row) {
      return row[1] == entry.long_name && has_word(row[0], plain);
    });
  };
  const Option* elsewhere = find_option(plain);
  MeantNames meant;
  std::vector<const GetoptEntry*> longer;
  std::vector<std::string> names;
  for (const GetoptEntry& entry : getopt_table) {
    if (entry.long_name == name) return {{&entry}};
    // The option of another command or release is no typo.
    const bool is_typo =
        elsewhere == nullptr ? is_typo_of(plain, entry.long_name) : entry.long_name == plain;
    if (is_typo || is_other_name(entry)) meant.options.push_back(&entry);
    if (!entry.long_name.starts_with(name)) continue;
    longer.push_back(&entry);
    names.push_back(fmt::format("--{}", entry.long_name));
  }
  if (longer.size() == 1) return {longer};
  std::ranges::stable_sort(meant.options, {}, [&](const GetoptEntry* entry) {
    return is_other_name(*entry) ? 0 : edit_distance(plain, entry->long_name);
  });
  meant.options.insert(meant.options.end(), longer.begin(), longer.end());
  meant.cause = longer.empty() ? describe_unknown("--" + name, find_option(name), invocation)
                               : fmt::format("--{} is the start of several options: {}", name,
                                             join(names, ", "));
  return meant;
}

}  // namespace spolicy
