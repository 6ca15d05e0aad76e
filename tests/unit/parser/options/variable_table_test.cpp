#include "parser/options/variable_table.hpp"

#include <gmock/gmock.h>

namespace spolicy {
namespace {

TEST(VariableTable, NamesTheVariablesOfACommandAndRelease) {
  using testing::ElementsAre;
  const Option& cpus = *find_option("cpus-per-task");
  EXPECT_THAT(variables_of(cpus, Command::srun, v22_05), ElementsAre("SRUN_CPUS_PER_TASK"));
  EXPECT_THAT(variables_of(cpus, Command::srun, v23_11), ElementsAre("SLURM_CPUS_PER_TASK"));
  EXPECT_THAT(variables_of(cpus, Command::sbatch, v23_11), ElementsAre());
  for (const Command command : {Command::sbatch, Command::salloc, Command::srun}) {
    for (const Variable& variable : all_variables(command))
      EXPECT_NE(find_option(variable.option.view()), nullptr) << variable.name.view();
  }
}

}  // namespace
}  // namespace spolicy
