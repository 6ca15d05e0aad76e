// spolicy's subcommands.
#pragma once

#include <span>
#include <string>

#include "spank/cli/arguments.hpp"

namespace spolicy {

std::span<const Subcommand> all_subcommands();
// `words` follow the program's name. It throws nothing.
Status run_spolicy(std::span<const std::string> words);

Status run_check(const Arguments& arguments);
Status run_explain(const Arguments& arguments);
Status run_replay(const Arguments& arguments);
Status run_report(const Arguments& arguments);
Status run_install(const Arguments& arguments);
Status run_doctor(const Arguments& arguments);

}  // namespace spolicy
