// The entry point of each subcommand. commands.cpp has their flags and their help.
#pragma once

#include "spank/cli/common/arguments.hpp"

namespace spolicy {

ExitStatus run_check(const Arguments& arguments);
ExitStatus run_compare(const Arguments& arguments);
ExitStatus run_disable(const Arguments& arguments);
ExitStatus run_doctor(const Arguments& arguments);
ExitStatus run_enable(const Arguments& arguments);
ExitStatus run_explain(const Arguments& arguments);
ExitStatus run_install(const Arguments& arguments);
ExitStatus run_replay(const Arguments& arguments);
ExitStatus run_report(const Arguments& arguments);
ExitStatus run_rules(const Arguments& arguments);
ExitStatus run_schema(const Arguments& arguments);
ExitStatus run_snapshot(const Arguments& arguments);
ExitStatus run_why(const Arguments& arguments);

}  // namespace spolicy
