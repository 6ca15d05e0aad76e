#include <gtest/gtest.h>

#include "tests/unit/parser/read_helpers.hpp"

namespace spolicy::test {
namespace {

TEST(Pbs, TranslatesResourceLists) {
  EXPECT_EQ(options_of_script("#PBS -l nodes=2:ppn=8:gpus=1,mem=4gb,pmem=1gb,walltime=1:00:00"),
            "gpus-per-node=1 nodes=2 ntasks=16 mem=4g time=1:00:00");
  EXPECT_EQ(options_of_script("#PBS -l select=2:ncpus=8:mpiprocs=2"),
            "nodes=2 mincpus=8 ntasks-per-node=2 cpus-per-task=4");
  EXPECT_EQ(options_of_script("#SBATCH --gres=nic:1\n#PBS -l naccelerators=2"), "gres=nic:1,gpu:2");
  EXPECT_EQ(options_of_script("#PBS -l select=1:mem=4gb:ncpus=2"), "refused");
}

}  // namespace
}  // namespace spolicy::test
