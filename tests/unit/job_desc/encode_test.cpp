// The cluster's tests compare these fields with those that real commands send.
#include "spank/job_desc/encode.hpp"

#include <gtest/gtest.h>
#include <slurm/slurm.h>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy {
namespace {

SentJob encoded(std::string_view line, Release release) {
  const auto submission = std::get<Submission>(test::result_of(test::invocation_of(line, release)));
  return encode(submission.components.front(),
                {.command = submission.command, .release = release, .folder = "/work"});
}

struct EncodeCase {
  std::string_view line;
  Release release;
  std::string_view fields;  // "-" stands for a field that is not set.
};

void expect_encoded(std::initializer_list<EncodeCase> cases) {
  for (const auto& [line, release, fields] : cases) {
    const SentJob job = encoded(line, release);
    std::vector<std::string> shown;
    for (const auto each : split(fields, ' ')) {
      const std::string name(each.substr(0, each.find('=')));
      const SentValue value = job.value_of(name.c_str());
      const auto* number = std::get_if<std::uint64_t>(&value);
      const auto* text = std::get_if<std::string>(&value);
      shown.push_back(name + "=" +
                      (number != nullptr ? std::to_string(*number)
                       : text != nullptr ? *text
                                         : "-"));
    }
    EXPECT_EQ(join(shown, " "), fields) << line << " on " << to_text(release);
  }
}

TEST(Encode, WorksOutNodesTasksAndCpusAsTheCommandDoes) {
  expect_encoded({
      {"sbatch", v22_05, "min_nodes=- num_tasks=- min_cpus=1"},
      {"sbatch -N2-4", v22_05, "min_nodes=2 max_nodes=4 num_tasks=-"},
      {"sbatch -N4 -n2", v22_05, "min_nodes=2 max_nodes=2 num_tasks=2"},
      {"sbatch -N2 -n4 -c2", v22_05, "min_cpus=8 pn_min_cpus=2 cpus_per_task=2"},
      {"sbatch -N2 -n8 -O", v22_05, "min_cpus=2 num_tasks=8"},
      {"sbatch -w c[1-3]", v22_05, "min_nodes=3 max_nodes=-"},
      {"sbatch -N2 --ntasks-per-node=3", v22_05, "num_tasks=6 min_cpus=6"},
      {"sbatch -N2 --ntasks-per-node=3", v24_11, "num_tasks=- min_cpus=6"},
      {"srun -N2 --ntasks-per-node=3 x", v24_11, "num_tasks=6"},
      {"sbatch -n8 --ntasks-per-node=3", v22_05, "min_nodes=-"},
      {"sbatch -n8 --ntasks-per-node=3", v24_11, "min_nodes=3"},
      {"srun -N2 -n4 --ntasks-per-node=3 x", v22_05, "ntasks_per_node=-"},
      {"srun -N2 -n4 --ntasks-per-node=3 x", v24_11, "ntasks_per_node=3"},
      {"sbatch -N2 --sockets-per-node=2", v22_05, "num_tasks=4"},
      {"srun -N2 --sockets-per-node=2 x", v22_05, "num_tasks=-"},
      {"srun -B 2:3:1 x", v22_05, "num_tasks=6 sockets_per_node=2 cores_per_socket=3"},
  });
}

TEST(Encode, WritesGpusInTheReleasesOwnSpelling) {
  expect_encoded({
      {"sbatch --gres=gpu:2,tmp", v22_05, "tres_per_node=gres:gpu:2,gres:tmp"},
      {"sbatch --gres=tmp --gpus-per-node=2", v24_11, "tres_per_node=gres/gpu:2,gres/tmp"},
      {"sbatch --gres=none", v24_11, "tres_per_node=-"},
      {"sbatch -G4 --gpus-per-node=2", v22_05, "tres_per_job=gres:gpu:4 min_nodes=2 max_nodes=2"},
      {"sbatch -G2 --ntasks-per-gpu=3", v22_05, "num_tasks=6"},
      {"sbatch -G2 --mem-per-gpu=1G", v24_11, "mem_per_tres=gres/gpu:1024"},
      {"sbatch -G2 --cpus-per-gpu=3", v22_05, "cpus_per_tres=gres:gpu:3 min_cpus=1"},
      {"sbatch -G2 --cpus-per-gpu=3", v24_11, "min_cpus=6"},
      {"sbatch -n2 -c3 --gpus-per-task=a100:1", v22_05, "tres_per_task=gres:gpu:a100:1"},
      {"sbatch -n2 -c3 --gpus-per-task=a100:1", v24_11,
       "tres_per_task=cpu=3,gres/gpu:a100=1 tres_bind=gres/gpu:per_task:1"},
  });
}

TEST(Encode, WritesOtherOptionsInTheirFieldsUnits) {
  expect_encoded({
      {"sbatch -t 1-0 --time-min=0", v22_05, "time_limit=1440 time_min=4294967295"},
      {"sbatch --mem=2G", v22_05, "pn_min_memory=2048"},
      {"sbatch --mem-per-cpu=1", v22_05, "pn_min_memory=9223372036854775809"},
      {"sbatch -o log -e none", v22_05, "std_out=/work/log std_err=/dev/null"},
      {"sbatch -H --no-requeue --exclusive=user", v22_05, "priority=0 requeue=0 shared=2"},
      {"sbatch --mail-type=BEGIN,END --comment=", v22_05, "mail_type=3 comment=-"},
  });
}

TEST(Encode, OnlySbatchExportsTheCounts) {
  EXPECT_EQ(encoded("sbatch -n4 -c2", v22_05).exported.at("SLURM_CPUS_PER_TASK"), "2");
  EXPECT_TRUE(encoded("srun -n4 -c2 x", v22_05).exported.empty());
  EXPECT_EQ(encoded("sbatch -n4", v22_05).flags, JOB_NTASKS_SET);
}

}  // namespace
}  // namespace spolicy
