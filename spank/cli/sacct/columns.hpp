// The columns of `sacct -P`: what a cell of each may hold, and what it says of the job.
#pragma once

#include <span>
#include <string_view>

#include "spank/cli/sacct/sacct_job.hpp"

namespace spolicy {

// The second JobID shows where a row ends, whatever lines its command has.
inline constexpr std::string_view sacct_command =
    "sacct -aXP -S now-30days -o JobID,User,UID,Group,Submit,Partition,Account,QOS,Timelimit,"
    "ReqTRES,AllocTRES,Constraints,Reservation,WorkDir,JobName,SubmitLine,JobID";

struct SacctColumn {
  enum class Role : std::uint8_t { optional, id, user, request, free_text, submit_line };
  std::string_view heading;
  Role role;
  // Whether the cell is as sacct would write it. sacct does not escape its delimiter, so this is
  // the only way to tell where such a cell ends.
  bool (*can_hold)(std::string_view cell, std::string_view delimiter);
  void (*read)(std::string_view cell, SacctJob& job);
  bool is_in_every_job = false;  // Only a step leaves it empty.
};

// Null for a heading that is not known.
const SacctColumn* find_sacct_column(std::string_view heading);
// Stands for any of those.
const SacctColumn& other_sacct_column();

}  // namespace spolicy
