// Everything that the product uses of Slurm and that no installed header declares. Any release may
// change these, so private_symbols.cpp says on which releases each one was checked.
//
// A function throws MissingSymbol if its symbol is gone, unless its comment says otherwise.
#pragma once

#include <getopt.h>
#include <slurm/slurm.h>
#include <sys/types.h>

#include <cstdint>
#include <ctime>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spank/policy/model/site.hpp"

namespace spolicy {

// In libslurm, once it is initialised. `libslurm` is a handle for dlsym.

const slurm_conf_t& loaded_slurm_conf(void* libslurm);
// The bits of AccountingStorageEnforce.
enum class Enforced : std::uint8_t { associations = 1, limits = 2, qos = 8, safe = 16 };
inline bool is_enforced(const slurm_conf_t& conf, Enforced what) {
  return (conf.accounting_storage_enforce & static_cast<unsigned>(what)) != 0;
}
// The NodeName that slurm.conf gives to a NodeHostname.
std::optional<std::string> configured_node_name(void* libslurm, const std::string& host);

// As squeue writes them: "PENDING", "QOSMaxJobsPerUserLimit".
std::string slurm_job_state_name(void* libslurm, std::uint32_t state);
std::string slurm_reason_name(void* libslurm, std::uint32_t reason);

// In sbatch, salloc and srun.

// Each is false if its symbol is gone.
bool process_is_sbatch() noexcept;
bool process_is_salloc() noexcept;
// The exit status of the command's own errors (SLURM_EXIT_ERROR), or 1 if the symbol is gone.
int command_error_status() noexcept;

// A table for getopt_long, which ends with a row that has no name. Null if it has no rows.
using GetoptTable = std::unique_ptr<option, void (*)(option*)>;
// The options that SPANK plugins have registered so far.
GetoptTable create_spank_option_table();
struct CommandOptionTable {
  GetoptTable long_options;
  std::string short_options;
};
// The command's own options, and those of the SPANK plugins.
CommandOptionTable create_command_option_table();

// `code` is what getopt_long returns for the option. For a bad value, Slurm prints its own message
// and exits.
void set_command_option(int code, const char* text, bool from_environment);
void reset_command_option(const char* name);
// The options that are set by now. Slurm prints each value from its own field, so the text may
// differ from what was typed.
struct HeldOption {
  std::string name;
  std::optional<std::string> text;
  friend bool operator==(const HeldOption&, const HeldOption&) = default;
};
std::vector<HeldOption> held_command_options();
// The struct that holds the command's options, as an array of pointers, since its layout is in no
// header. Empty if its size is unknown.
std::span<char*> command_options_memory();
// The words as one string, for the job's accounting record. Slurm frees it.
char* create_submit_line(std::span<char*> words);

// In slurmctld.

// The path of a file in the folder of slurm.conf.
std::string path_beside_slurm_conf(const char* name);
// Whether the user is a Slurm operator or administrator. False if the symbol is gone.
bool is_slurm_operator(uid_t uid);
// The QOS that slurmctld would give a job that names none. With no account, it is the one for a
// user who has no association. Absent without an accounting database, and unknown if the account is
// not the user's or a symbol is gone. Call it only in the release built for.
Answer slurm_default_qos(uid_t uid, std::optional<std::string> account,
                         std::optional<std::string> partition);
// These change a request that slurmctld will free, and so use its allocator. Null drops the text.
void replace_slurm_text(char*& text, const char* by);
void resize_slurm_list(char**& list, std::size_t size);

// The description of a queued job, as Slurm copies it for a federation. `record` is its
// job_record_t. Slurm reads the job's environment from its state folder for this, and logs an error
// if it has none.
using OwnedJobMessage = std::unique_ptr<job_desc_msg_t, void (*)(job_desc_msg_t*)>;
OwnedJobMessage describe_queued_job(void* record);

// The date that --begin gives for this text, or 0.
std::time_t parse_slurm_date(const std::string& text);

// Whether job_submit/lua, and so slurmctld, is of the release that this was built for. False if
// that cannot be learnt.
bool lua_plugin_matches_build();
// The key under which the metatable of job_submit/lua's job_desc holds the job_desc_msg_t.
const char* job_desc_metatable_key();
// The same for job_rec and the job_record_t.
const char* job_rec_metatable_key();

}  // namespace spolicy
