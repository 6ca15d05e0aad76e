#include "spank/plugin/slurm_options.hpp"

#include <algorithm>
#include <climits>

#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

template <class Symbol>
Symbol& in_process(const char* name) {
  return slurm_symbol<Symbol>(RTLD_DEFAULT, name);
}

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

}  // namespace

std::vector<ExtraOption> spank_options(Command command) {
  const std::unique_ptr<option, void (*)(option*)> table(
      in_process<option*(const option*)>("spank_option_table_create")(nullptr),
      in_process<void(option*)>("spank_option_table_destroy"));
  return unknown_to_parser(rows_of(table.get()), command);
}

SlurmOptions::SlurmOptions() : state_(&in_process<char>("opt")) {
  char* letters = nullptr;
  table_ = {in_process<option*(void*, char**)>("slurm_option_table_create")(state_, &letters),
            &in_process<void(option*)>("slurm_option_table_destroy")};
  rows_ = rows_of(table_.get());
  letters_ = letters;
  in_process<void(char**)>("slurm_xfree")(&letters);
}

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
    const int code = getopt_long(static_cast<int>(words.size()), words.data(), letters_.c_str(),
                                 table_.get(), nullptr);
    if (code == -1) return end;
    end = optind;
    const auto row = std::find_if(rows_.begin(), rows_.end(),
                                  [code](const option& each) { return each.val == code; });
    visit(code, row == rows_.end() ? nullptr : &*row, optarg);
  }
}

void SlurmOptions::process(int code, const char* text, bool from_environment) const {
  in_process<void(void*, int, const char*, bool, bool)>("slurm_process_option_or_exit")(
      state_, code, text, from_environment, /*early_pass=*/false);
}

void SlurmOptions::reset(const option& row) const {
  // From 23.02, resetting --nodes keeps a list of sizes (-N 1,4,8), which any other value drops.
  if (long_name(row) == "nodes") process(row.val, "1");
  in_process<bool(void*, const char*)>("slurm_option_reset")(state_, row.name);
}

std::string_view long_name(const option& row) {
  const Option* known = find_option(row.name);
  return known != nullptr ? known->name : row.name;
}

}  // namespace spolicy
