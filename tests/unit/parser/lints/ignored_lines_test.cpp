#include <gmock/gmock.h>

#include "tests/unit/parser/lints/run_lints.hpp"

namespace spolicy::test {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::SizeIs, testing::StartsWith;

TEST(Lints, FindsAMisspeltKeyword) {
  for (const std::string word : {"#BATCH", "#SBTACH", "#sbatch", "#SBACTH", "#SSBATCH", "SBATCH"}) {
    EXPECT_THAT(mistakes_in(word + " -p gpu\n"),
                ElementsAre(R"(misspelt-keyword job.sh:2: Write "#SBATCH -p gpu".)"));
  }
  expect_no_mistake({"##SBATCH -p gpu\n", "# SBATCH -p gpu\n", "#!SBATCH -p gpu\n",
                     "#xSBATCH -p gpu\n", "#sbatch -p gpu job.sh\n", "#Batch job for Ann\n",
                     "#patch -p1\n", "#sbatch --wrap=true\n"});
}

TEST(Lints, FindsAnIndentedDirective) {
  EXPECT_THAT(mistakes_in("\t#SBATCH -p gpu\n"),
              ElementsAre(R"(indented-directive job.sh:2: Start it in the first column: )"
                          R"("#SBATCH -p gpu".)"));
  EXPECT_THAT(mistakes_in("\u00A0 #SBATCH -p gpu\n"),
              ElementsAre(StartsWith("indented-directive")));
}

TEST(Lints, FindsADirectiveBelowTheFirstCommand) {
  EXPECT_THAT(mistakes_in("set -e\n#SBATCH --mem=8G\n"),
              ElementsAre(R"(late-directive job.sh:3: Move it above line 2: "#SBATCH --mem=8G".)"));
  for (const std::string before :
       {"cat <<-'E F'\n\ttext\n\tE F", "echo \"a\nb\" # it's", "a <<<b", "a=\"$(b \"it's\")\"",
        "echo \\\" ${#a}", "if a; then", "a=$((1<<4))", "a=$'it\\'s'"}) {
    EXPECT_THAT(mistakes_in(before + "\n  #SBATCH -n 2\n"),
                ElementsAre(StartsWith("late-directive")))
        << before;
  }
  EXPECT_THAT(mistakes_in("#!/usr/bin/python3\nimport os\n#SBATCH -n 2\n"), SizeIs(1));
  EXPECT_THAT(mistakes_in("N=4\n#SBATCH -J $N\n"), ElementsAre(HasSubstr("Write the value out")));
}

TEST(Lints, LeavesDirectivesInTextThatTheScriptWrites) {
  expect_no_mistake({"cat > a <<EOF\n#SBATCH -n 2\nEOF\n", "echo \"#!/bin/sh\n#SBATCH -n 2\"\n",
                     "echo '\n#SBATCH -n 2\n'\n", "echo '#SBATCH -n 2'\n",
                     "a <<A <<B\nA\n#SBATCH -n 2\nB\n", "exit 0\n#SBATCH -n 2\n",
                     "a=\"$(cat <<E\n\"\n#SBATCH -n 2\nE\n)\"\n",
                     "#!/usr/bin/python3\na = \"\"\"\n#SBATCH -n 2\n\"\"\"\n",
                     "#!/usr/bin/perl\nprint qq{\n#SBATCH -n 2\n};\n",
                     "echo $'it\\'s\n#SBATCH -n 2\n'\n", "#SBATCH -n 2\ntrue\n#SBATCH -n 2\n"});
}

}  // namespace
}  // namespace spolicy::test
