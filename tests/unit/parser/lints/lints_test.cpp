#include "parser/lints/lints.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "parser/read.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

// Each mistake as "LINT PLACE: HINT". The script starts with "#!/bin/bash" unless it has a "#!".
std::vector<std::string> linted(const std::string& body, std::string_view line = "sbatch job.sh",
                                std::vector<std::string> variables = {}) {
  const auto words = split(line, ' ');
  const ParseResult reading =
      read_submission({.command = command_named(words[0]).value(),
                       .release = {24, 11},
                       .argv = {words.begin(), words.end()},
                       .environment = {std::move(variables)}},
                      [&](const ScriptRequest&) {
                        return body.starts_with("#!/") ? body : "#!/bin/bash\n" + body;
                      });
  const auto& submission = std::get<Submission>(reading);
  std::vector<std::string> found;
  for (const Lint& lint : all_lints()) {
    for (const Mistake& mistake : lint.find(submission)) {
      found.push_back(std::string(lint.name) + " " + to_text(mistake.origin, submission) + ": " +
                      mistake.hint);
    }
  }
  return found;
}

void expect_no_mistake(std::initializer_list<const char*> scripts) {
  for (const char* script : scripts) EXPECT_THAT(linted(script), IsEmpty()) << script;
}

TEST(Lints, FindsAnOptionRepeatedWithAnotherValue) {
  EXPECT_THAT(linted("#SBATCH -t 5\n#SBATCH --time=6\n"),
              ElementsAre(R"(repeated-option job.sh:3: Keep one line: "#SBATCH --time=5" or )"
                          R"("#SBATCH --time=6".)"));
  expect_no_mistake({"#SBATCH -t 60\n#SBATCH -t 1:00:00\n", "#SBATCH --mem=1G --mem=1024\n",
                     "#SBATCH --mail-type=END\n#SBATCH --mail-type=FAIL\n",
                     "#SBATCH -n 1\n#SBATCH hetjob\n#SBATCH -n 2\n"});
  EXPECT_THAT(linted("#SBATCH -t 5\n", "sbatch -t 6 -t 7 job.sh"), IsEmpty());
}

TEST(Lints, FindsAMisspeltKeyword) {
  for (const std::string word : {"#BATCH", "#SBTACH", "#sbatch", "#SBACTH", "#SSBATCH", "SBATCH"}) {
    EXPECT_THAT(linted(word + " -p gpu\n"),
                ElementsAre(R"(misspelt-keyword job.sh:2: Write "#SBATCH -p gpu".)"));
  }
  expect_no_mistake({"##SBATCH -p gpu\n", "# SBATCH -p gpu\n", "#!SBATCH -p gpu\n",
                     "#xSBATCH -p gpu\n", "#sbatch -p gpu job.sh\n", "#Batch job for Ann\n",
                     "#patch -p1\n", "#sbatch --wrap=true\n"});
}

TEST(Lints, FindsAnIndentedDirective) {
  EXPECT_THAT(linted("\t#SBATCH -p gpu\n"),
              ElementsAre(R"(indented-directive job.sh:2: Start it in the first column: )"
                          R"("#SBATCH -p gpu".)"));
  EXPECT_THAT(linted("\u00A0 #SBATCH -p gpu\n"), ElementsAre(StartsWith("indented-directive")));
}

TEST(Lints, FindsADirectiveBelowTheFirstCommand) {
  EXPECT_THAT(linted("set -e\n#SBATCH --mem=8G\n"),
              ElementsAre(R"(late-directive job.sh:3: Move it above line 2: "#SBATCH --mem=8G".)"));
  for (const std::string before :
       {"cat <<-'E F'\n\ttext\n\tE F", "echo \"a\nb\" # it's", "a <<<b", "a=\"$(b \"it's\")\"",
        "echo \\\" ${#a}", "if a; then", "a=$((1<<4))", "a=$'it\\'s'"}) {
    EXPECT_THAT(linted(before + "\n  #SBATCH -n 2\n"), ElementsAre(StartsWith("late-directive")))
        << before;
  }
  EXPECT_THAT(linted("#!/usr/bin/python3\nimport os\n#SBATCH -n 2\n"), SizeIs(1));
  EXPECT_THAT(linted("N=4\n#SBATCH -J $N\n"), ElementsAre(HasSubstr("Write the value out")));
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

TEST(Lints, FindsAVariableInADirective) {
  EXPECT_THAT(linted("#SBATCH -o $USER-${SLURM_JOB_ID}.out -n 2\n"),
              ElementsAre(R"(unexpanded-variable job.sh:2: Write "#SBATCH --output=%u-%j.out )"
                          R"(-n 2".)"));
  EXPECT_THAT(linted("#SBATCH -D ~/run\n"), ElementsAre(HasSubstr("sbatch --chdir ~/run job.sh")));
  EXPECT_THAT(linted("#SBATCH -D '$A/b c'\n"), ElementsAre(HasSubstr(R"(--chdir "$A/b c" job)")));
  EXPECT_THAT(linted("#SBATCH -J $(date)\n"), ElementsAre(StartsWith("unexpanded-variable")));
  expect_no_mistake({"#SBATCH -J a\\$b\n", "#SBATCH -J a~b$\n", "#SBATCH -J a # $HOME\n"});
  EXPECT_THAT(linted("#SBATCH -J $NAME\n", "sbatch -J real job.sh"), IsEmpty());
}

TEST(Lints, FindsAnotherSchedulersDirectiveThatWins) {
  EXPECT_THAT(linted("#PBS -q batch\n#SBATCH -p gpu\n"),
              ElementsAre(StartsWith("foreign-directive job.sh:2")));
  EXPECT_THAT(linted("#SBATCH -J a\ntrue\n#BSUB -J b\n"),
              ElementsAre(StartsWith("foreign-directive job.sh:4")));
  expect_no_mistake({"#PBS -l walltime=1:00:00\n#SBATCH -t 60\n", "#PBS -q batch\n",
                     "#PBS -q batch\n#SBATCH -p gpu --ignore-pbs\n"});
}

TEST(Lints, FindsAVariableThatOverridesADirective) {
  const std::string script = "#SBATCH -p gpu\n";
  EXPECT_THAT(linted(script, "sbatch job.sh", {"SBATCH_PARTITION=cpu"}),
              ElementsAre(StartsWith(
                  R"(environment-override job.sh:2: Run "unset SBATCH_PARTITION" first)")));
  EXPECT_THAT(linted(script, "sbatch job.sh", {"SBATCH_PARTITION=gpu", "SBATCH_QOS=a"}), IsEmpty());
  EXPECT_THAT(linted(script, "sbatch -p long job.sh", {"SBATCH_PARTITION=cpu"}), IsEmpty());
}

TEST(Lints, FindsAMissingValue) {
  for (const char* script : {"#SBATCH -A\n#SBATCH --time=5\n", "#SBATCH -A # mine\n#SBATCH -t5\n",
                             "#SBATCH -A --time=5\n"}) {
    EXPECT_THAT(linted(script),
                ElementsAre(StartsWith(R"(missing-value job.sh:2: Write "#SBATCH --account=)")));
  }
  expect_no_mistake({"#SBATCH -A\n#SBATCH physics\n", "#SBATCH --comment=--time=5\n",
                     "#SBATCH --comment '--time=5'\n", "#SBATCH --time\n#SBATCH -1\n"});
}

TEST(Lints, FindsANonBreakingSpace) {
  EXPECT_THAT(
      linted("#SBATCH -p gpu\u00A0 # note\n"),
      ElementsAre(R"(non-breaking-space job.sh:2: Write "#SBATCH --partition=gpu # note".)"));
  EXPECT_THAT(linted("", "srun -Ja\u00A0-n2 true"),
              ElementsAre(R"(non-breaking-space command line: Write "--job-name=a -n2".)"));
  expect_no_mistake({"#SBATCH -J voil\u00E0 #\u00A0note\n"});
}

TEST(Lints, FindsAnEqualsSignAfterALetter) {
  EXPECT_THAT(linted("#SBATCH -p=gpu\n"),
              ElementsAre(R"(stray-equals job.sh:2: Write "#SBATCH --partition=gpu".)"));
  EXPECT_THAT(linted("", "salloc -A=lab"),
              ElementsAre(R"(stray-equals command line: Write "--account=lab".)"));
}

TEST(Lints, FindsALongOptionWithOneDash) {
  EXPECT_THAT(linted("#SBATCH -exclusive\n"),
              ElementsAre(R"(single-dash job.sh:2: Write "#SBATCH --exclusive".)"));
  EXPECT_THAT(linted("", "sbatch -qos=high job.sh"),
              ElementsAre(R"(single-dash command line: Write "--qos=high".)"));
  expect_no_mistake({"#SBATCH -pgpu -e xclusive -Jtime\n"});
}

TEST(Lints, FindsAnOptionAfterTheScriptsName) {
  EXPECT_THAT(linted("true\n", "sbatch job.sh -t 5"),
              ElementsAre(R"(option-after-script command line: Put it before the name: )"
                          R"("sbatch --time=5 job.sh".)"));
  EXPECT_THAT(linted("source activate env\n", "sbatch job.sh --mem=4G"), SizeIs(1));
  EXPECT_THAT(linted("wc $1\n", "sbatch job.sh input --mem=4G"), SizeIs(1));
  EXPECT_THAT(linted("train \"$@\"\n", "sbatch job.sh --gres=gpu:1"), SizeIs(1));
}

TEST(Lints, LeavesArgumentsThatTheScriptMayWant) {
  EXPECT_THAT(linted("train \"$@\"\n", "sbatch job.sh --output=a -n 4 --time=5"), IsEmpty());
  EXPECT_THAT(linted("srun \"$@\"\n", "sbatch job.sh --gres=gpu:1"), IsEmpty());
  for (const char* script : {". utils/parse_options.sh\n", "for word; do a; done\n"}) {
    EXPECT_THAT(linted(script, "sbatch job.sh --nodes 4"), IsEmpty()) << script;
  }
  EXPECT_THAT(linted("wc ${1}\n", "sbatch job.sh --mem=4G"), IsEmpty());
  EXPECT_THAT(linted("#!/usr/bin/python3\n", "sbatch job.sh --nodes=4"), IsEmpty());
  EXPECT_THAT(linted("true\n", "sbatch job.sh --time=noon --colour"), IsEmpty());
  EXPECT_THAT(linted("", "srun ls --time=5"), IsEmpty());
}

TEST(Lints, ReportsAFewOfManyAndEachPlaceOnce) {
  std::string script;
  for (int line = 0; line < 1000; ++line) script += "#SBATCH -J job" + std::to_string(line) + "\n";
  EXPECT_THAT(linted(script), SizeIs(most_mistakes_per_lint));
  EXPECT_THAT(linted("#SBATCH -n 1\n#SBATCH hetjob\n#SBATCH -n 2\n", "sbatch -A=lab job.sh"),
              SizeIs(1));
}

}  // namespace
}  // namespace spolicy
