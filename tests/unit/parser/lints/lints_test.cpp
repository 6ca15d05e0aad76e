// The lints on units, log names, lists, --export and pasted characters.
#include "tests/unit/parser/lints/run_lints.hpp"

namespace spolicy::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

// The one lint that finds something in the directive, and its corrected line.
void expect_correction(const std::string& options, const std::string& lint,
                       const std::string& line) {
  EXPECT_THAT(mistakes_in("#SBATCH " + options + "\n"),
              ElementsAre(testing::AllOf(StartsWith(lint + " job.sh:2"),
                                         HasSubstr("#SBATCH " + line + "\""))))
      << options;
}

TEST(Lints, FindATimeOrASizeInAnotherUnit) {
  expect_correction("-t 24:00", "time-unit", "--time=1-00:00:00");
  expect_correction("--time=47:59", "time-unit", "--time=1-23:59:00");
  expect_correction("-t72", "time-unit", "--time=3-00:00:00");
  expect_correction("-t86400", "time-unit", "--time=1-00:00:00");
  expect_correction("--deadline=now+2", "time-unit", "--deadline=now+2hours");
  expect_correction("--mem=16", "memory-unit", "--mem=16G");
  expect_correction("-G1 --mem=128", "memory-unit", "-G1 --mem=128G");
  expect_no_mistake({"#SBATCH -t 10:00\n", "#SBATCH -t 120:00\n", "#SBATCH -t 12\n",
                     "#SBATCH -t 24:00:00\n", "#SBATCH --mem=16M\n", "#SBATCH --mem=128\n",
                     "#SBATCH --mem=0\n"});
}

TEST(Lints, FindAClockTimeAZeroSizeAndTasksThatNoNodeGets) {
  expect_correction("--time=02:00", "clock-time", "--time=02:00:00");
  expect_correction("-t 8:30", "clock-time", "--time=8:30:00");
  expect_correction("--mem=0GB", "zero-memory", "--mem=1G");
  expect_correction("-N2 -n2 --ntasks-per-node=4", "tasks-per-node",
                    "-N2 --ntasks=8 --ntasks-per-node=4");
  expect_no_mistake({"#SBATCH -t 2:00\n", "#SBATCH -t 05:00\n", "#SBATCH -t 00:30\n",
                     "#SBATCH --mem=0G --exclusive\n", "#SBATCH -N2 -n40 --ntasks-per-node=24\n",
                     "#SBATCH -n12 --ntasks-per-node=32 --exclusive\n",
                     "#SBATCH -n1 --ntasks-per-node=1\n"});
}

TEST(Lints, FindALineThatEndsInACarriageReturn) {
  EXPECT_THAT(mistakes_in("# note\r#SBATCH -t5\rtrue\r"),
              testing::Contains(StartsWith("carriage-return job.sh:2")));
  expect_no_mistake({"printf 'a\rb'\n"});
}

TEST(Lints, FindALogNameThatDoesNotSuitTheJob) {
  expect_correction("-a 1-3 -o run.out", "array-log", "-a 1-3 --output=run_%a.out");
  expect_correction("-a 1,5 -e a.b/%A", "array-log", "-a 1,5 --error=a.b/%A_%a");
  expect_correction("-o run_%.out", "log-name", "--output=run_%j.out");
  expect_correction("-o run_%A_%a.out", "index-without-array", "--output=run_%A.out");
  expect_correction("-e run_%a", "index-without-array", "--error=run_%j");
  expect_correction("-o job.sh", "log-name", "--output=job.sh.%j.out");
  expect_no_mistake({"#SBATCH -a 1-3 -o %j.out\n", "#SBATCH -a 1-3 -o %4a\n",
                     "#SBATCH -a 3-3 -o x\n", "#SBATCH -a 1-3 -o x --open-mode=append\n",
                     "#SBATCH -a 1-3 -o /dev/null\n", "#SBATCH -a 1-3 -o %A_%a\n",
                     "#SBATCH -o 100%%\n", "#SBATCH -o %b%j\n"});
  EXPECT_THAT(mistakes_in("#SBATCH -o %b%j\n", "sbatch job.sh", {}, v22_05),
              ElementsAre(StartsWith("log-name")));
}

TEST(Lints, FindAListThatDoesNotAddUp) {
  EXPECT_THAT(mistakes_in("", "sbatch -d afterok:53 -d afterok:54 -dafterok:55 job.sh"),
              ElementsAre(HasSubstr("\"--dependency=afterok:53,afterok:54,afterok:55\"")));
  EXPECT_THAT(mistakes_in("", "srun -Ca -Cb x"), ElementsAre(HasSubstr("--constraint='a&b'")));
  EXPECT_THAT(mistakes_in("", "sbatch --gres=gpu:1 --gres=gpu:2 -pa -pb job.sh"), IsEmpty());
  expect_correction("--gres=gpu:1 --gres=fpga:1", "repeated-option", "--gres=gpu:1,fpga:1");
  const std::string mail = "#SBATCH --mail-type=BEGIN\n#SBATCH --mail-type=END\n";
  EXPECT_THAT(mistakes_in(mail), IsEmpty());
  EXPECT_THAT(mistakes_in(mail, "sbatch job.sh", {}, v25_05), ElementsAre(HasSubstr("=BEGIN,END")));
}

TEST(Lints, FindAnExportThatDoesMoreThanItSeems) {
  EXPECT_THAT(mistakes_in("#SBATCH --export=ALL,IDS=1,2,3,B=4\n"),
              ElementsAre("export-comma job.sh:2: Run \"export IDS=1,2,3\" first. Write \"#SBATCH "
                          "--export=ALL,IDS,B=4\"."));
  expect_correction("--export=A=1", "export-without-all", "--export=ALL,A=1");
  EXPECT_THAT(mistakes_in("#SBATCH --export=NONE\nmodule load x\nsrun x\n"),
              ElementsAre(StartsWith("export-to-steps")));
  expect_no_mistake({"#SBATCH --export=ALL,A=1,PATH\n", "#SBATCH --export=NONE,A=1\n",
                     "#SBATCH --export=HOME,A=1\n",
                     "#SBATCH --export=NONE\nunset SLURM_EXPORT_ENV\nmodule load x\nsrun x\n",
                     "#SBATCH --export=NONE\nmodule load x\nsrun --export=ALL x\n"});
}

TEST(Lints, FindAPastedCharacterThatSlurmTakes) {
  expect_correction("-a 1\u20135", "pasted-character", "-a 1-5");
  expect_correction("-J \u201Crun\u201D", "pasted-character", "-J \"run\"");
  EXPECT_THAT(mistakes_in("", "srun \u2014mem=1G x"), ElementsAre(HasSubstr("\"--mem=1G\"")));
  expect_no_mistake({"#SBATCH -J Ada\u2019s\u2013run\n", "#SBATCH -p a # 1\u20135\n"});
}

}  // namespace
}  // namespace spolicy::test
