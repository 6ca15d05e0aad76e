// A cluster test compares these fields with those that a real slurmctld gives a filter.
#include "spank/cli/filter/job_fields.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy {
namespace {

FilterJob filter_job_of(std::string_view line, Release release) {
  const auto submission = std::get<Submission>(test::result_of(test::invocation_of(line, release)));
  return filter_job_for(submission, submission.components.front(), "/home");
}

std::string shown_field(const LuaFields& fields, std::string_view name) {
  const auto found = fields.find(name);
  if (found == fields.end()) return "nil";
  const auto* text = std::get_if<std::string>(&found->second);
  return text != nullptr ? "'" + *text + "'"
                         : fmt::format("{:.0f}", std::get<double>(found->second));
}

TEST(JobFields, GivesAFilterEachFieldAsLuaSeesIt) {
  struct Case {
    std::string_view line;
    Release release;
    std::string_view field, value;
  };
  for (const auto& [line, release, field, value] : std::initializer_list<Case>{
           {"sbatch --wrap=x", v22_05, "name", "'wrap'"},
           {"salloc", v22_05, "name", "'interactive'"},
           {"srun app", v22_05, "name", "'app'"},
           {"sbatch --mem=1G --wrap=x", v22_05, "min_mem_per_node", "1024"},
           {"sbatch --mem-per-cpu=1G --wrap=x", v22_05, "min_mem_per_cpu", "1024"},
           {"sbatch --mem-per-cpu=1G --wrap=x", v22_05, "min_mem_per_node", "nil"},
           {"sbatch -n2 -O --wrap=x", v22_05, "overcommit", "nil"},
           {"sbatch -D sub -o log --wrap=x", v22_05, "std_out", "'/home/sub/log'"},
           {"srun -o log app", v22_05, "std_out", "nil"},
           {"salloc -D /tmp", v22_05, "work_dir", "'/home'"},
           {"sbatch --bb=b --wrap=x", v22_05, "burst_buffer", "'b'"},
           {"sbatch --mcs-label=m --wrap=x", v22_05, "mcs_label", "nil"},
           {"sbatch --mcs-label=m --wrap=x", v24_11, "mcs_label", "'m'"},
           {"sbatch -S2 --wrap=x", v26_05, "core_spec", "2"},
           {"sbatch -G1 --gpu-bind=closest --wrap=x", v24_11, "tres_bind", "'gres/gpu:closest'"},
           {"sbatch --switches=2@10 --wrap=x", v22_05, "wait4switch", "600"},
           {"sbatch --hint=nomultithread --wrap=x", v22_05, "threads_per_core", "1"},
           {"sbatch -B2:3 --wrap=x", v22_05, "cores_per_socket", "3"},
           {"srun -N2 --sockets-per-node=2 app", v22_05, "num_tasks", "nil"},
           {"srun app one two", v22_05, "argc", "1"},
           {"srun app one two", v24_11, "argc", "3"},
       }) {
    EXPECT_EQ(shown_field(filter_job_of(line, release).fields, field), value) << line;
  }
}

TEST(JobFields, NamesTheFieldsOfAnOption) {
  for (const auto& [option, fields] : std::initializer_list<std::pair<const char*, const char*>>{
           {"time", "time_limit"},
           {"nodes", "min_nodes max_nodes"},
           {"gpus-per-node", "tres_per_node"},
           {"chdir", "work_dir"},
           {"context", "req_context"},
           {"overcommit", ""},
           {"verbose", ""},
       }) {
    EXPECT_EQ(join(lua_fields_for(option), " "), fields) << option;
  }
}

}  // namespace
}  // namespace spolicy
