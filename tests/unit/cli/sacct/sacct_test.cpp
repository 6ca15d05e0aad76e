#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "parser/values/text.hpp"
#include "spank/cli/replay/replay.hpp"
#include "spank/cli/sacct/row_reader.hpp"
#include "spank/policy/load/load.hpp"

namespace spolicy {
namespace {

SacctJob job_in(std::string_view row) {
  return RowLayout::from_header(
             "JobID|User|Partition|Timelimit|ReqTRES|AllocTRES|JobName|SubmitLine")
      .value()
      .read_row(row)
      .value();
}

// Of the last row.
std::string verdict_on(const std::string& rules, const List& rows) {
  Replay replay({std::make_shared<Policy>(
      parse_policy({{"p.toml", "[[rule]]\nname = 'r'\n" + rules}}, {24, 11}, {}, WithTests::no))});
  ReplayResult before;
  for (const std::string& row : rows) {
    before = replay.result();
    replay.add({without_blank_cells(job_in(row))});
  }
  const ReplayResult& after = replay.result();
  if (after.summary.total.rejected > before.summary.total.rejected) return "reject";
  return after.undecided > before.undecided ? "open" : "accept";
}

TEST(Sacct, JudgesWhatTheRecordShowsAndNoMore) {
  const std::string script = "1|ada|cpu|03:00:00|cpu=8,mem=16G,node=1||job.sh|sbatch job.sh";
  const std::string wrap = "1|ada|cpu|Partition_Limit|cpu=1,mem=1G,node=1||wrap|sbatch --wrap ";
  const std::string whole_node =
      "1|ada|cpu|01:00:00|cpu=1,node=1|cpu=64,node=1|job.sh|sbatch job.sh";
  const std::string routed = "unless.--time = true\nset.--partition = 'x'\n[[rule]]\nname = 's'\n";
  for (const auto& [rules, row, verdict] : std::vector<std::array<std::string, 3>>{
           {"limit.time = { max = 60 }", script, "reject"},
           {"limit.cpus = { max = 8 }", script, "accept"},
           {"limit.ntasks = { max = 4 }", script, "open"},
           {"limit.mem = { max = '1G' }", script, "reject"},
           {"limit.mem = { max = '8G' }", script, "open"},
           {"limit.ntasks = { min = 2, max = 4 }", script, "open"},
           {"require.--time = true", script, "open"},
           {"forbid.--exclusive = true", script, "open"},
           {"default.--time = 5\n[[rule]]\nname = 's'\nlimit.time = { max = 60 }", script, "open"},
           {routed + "forbid.partition = 'cpu'", script, "open"},
           {"default.--mail-type = 'END'", script, "accept"},
           {"lint = true", script, "accept"},
           {"limit.cpus = { max = 8 }", whole_node, "open"},
           {"require.--time = true", wrap + "sleep 5", "reject"},
           {"require.--time = true", wrap + "srun -t 5 x", "reject"},
           {"forbid.--exclusive = true", wrap + "sleep 5", "accept"},
           {"forbid.--exclusive = true", wrap + "srun --exclusive x", "open"},
           {"forbid.--exclusive = true", "1|ada|cpu||cpu=1||a --exclusive|srun -J a --exclusive x",
            "accept"},
           {"forbid.--exclusive = true", "1|ada|cpu||cpu=1||a|srun -J a --exclusive x", "reject"},
           {"require.partition = 'cpu'", "1|ada|||||allocation|", "open"},
       }) {
    EXPECT_EQ(verdict_on(rules, {row}), verdict) << rules << " " << row;
  }
}

TEST(Sacct, TakesGpusAsTrackedOnlyOnceAJobHasShownSome) {
  const std::string none = "1|ada|gpu|01:00:00|cpu=1,node=1||job.sh|sbatch job.sh";
  const std::string some = "2|ada|gpu|01:00:00|cpu=1,gres/gpu=1,node=1||job.sh|sbatch job.sh";
  EXPECT_EQ(verdict_on("require.gpus = true", {none}), "open");
  EXPECT_EQ(verdict_on("require.gpus = true", {some, none}), "reject");
}

// "ID USER NAME" for each job, and "damaged LINE".
List rows_in(const std::string& text) {
  const int descriptor = memfd_create("jobs", 0);
  EXPECT_EQ(write(descriptor, text.data(), text.size()), std::ssize(text));
  InputFile file(fmt::format("/proc/self/fd/{}", descriptor));
  close(descriptor);
  List found;
  read_sacct_rows(
      file, 1, RowLayout::from_header(text.substr(0, text.find('\n'))).value(),
      {[&](const SacctJob& job) {
         found.push_back(fmt::format("{} {} {}", job.id, job.user, job.name.value_or("?")));
       },
       [&](std::size_t line, const char*) { found.push_back(fmt::format("damaged {}", line)); }});
  std::ranges::sort(found);
  return found;
}

TEST(Sacct, FindsWhereEachRowEnds) {
  const std::string open = "JobID|User|JobName|SubmitLine\n";
  const std::string closed = "JobID|User|JobName|SubmitLine|JobID\n";
  for (const auto& [text, rows] : std::vector<std::pair<std::string, List>>{
           {open + "1|ada|a\n\nb|sbatch -J a\n\nb x\n2|bo|c|sbatch x", {"1 ada a\n\nb", "2 bo c"}},
           {"JobID|User|ReqTRES|JobName\n1|ada||a\nb\n2|bo||c", {"1 ada a\nb", "2 bo c"}},
           {open + "1|ada|cut\n2|bo|c|sbatch x\njunk", {"2 bo c", "damaged 2", "damaged 4"}},
           {open + "1|ada|a|sbatch --wrap x\n2|bo|cut", {"1 ada a", "damaged 3"}},
           {open + "1|ada|a|sbatch --wrap x\n9|eve|b|sbatch x\n2|bo|c|sbatch x",
            {"1 ada a", "2 bo c", "damaged 3"}},
           {open + "1|ada|a|sbatch --wrap x\n999|eve|b|sbatch x", {"1 ada a", "damaged 3"}},
           {open + "3|ada|a|sbatch --wrap x\n2|bo|b|sbatch --wrap x\n1|cy|c|sbatch x",
            {"1 cy c", "2 bo b", "3 ada a"}},
           {closed + "1|ada|a|sbatch --wrap x\n2|eve|b|y|2\nz|1\n3|bo|c|sbatch x|3",
            {"1 ada a", "3 bo c"}},
           {closed + "1|ada|a|sbatch --wrap cut\n3|bo|c|sbatch x|3", {"3 bo c", "damaged 2"}},
           {R"("JobID","User","SubmitLine","JobName")"
            "\n"
            R"("1","ada","sbatch x","a"",)"
            "\n2,eve,x,b\"\n"
            R"("3","bo","sbatch x","c")",
            {"1 ada a\",\n2,eve,x,b", "3 bo c"}},
       }) {
    EXPECT_EQ(rows_in(text), rows) << text;
  }
}

TEST(Sacct, AnAmountThatUnitsHasRoundedIsUnknown) {
  const auto layout = RowLayout::from_header("JobID|User|ReqNodes|ReqMem").value();
  const SacctJob rounded = layout.read_row("1|ada|0.00G|0.49G").value();
  EXPECT_TRUE(!rounded.warning.empty() && !rounded.requested.nodes && !rounded.requested.memory);
  const SacctJob exact = layout.read_row("1|ada|1.50K|2048000K").value();
  EXPECT_EQ(exact.warning, "");
  EXPECT_EQ(exact.requested.nodes, 1536);
  EXPECT_EQ(exact.requested.memory, 2000);
}

RC_GTEST_PROP(Sacct, ACellThatHoldsTheDelimiterIsReadRightOrNotAtAll, ()) {
  const auto delimiter =
      *rc::gen::element<std::string>("|", ",", ";", "\t", "<SEP>", " ", ":", " | ");
  const auto text = [] {
    return *rc::gen::nonEmpty(
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("a1|,;: ="))));
  };
  const std::string name = text();
  const std::string line = "sbatch --wrap " + text();
  std::vector<std::pair<std::string, std::string>> cells{
      {"JobID", "7_[1,3]"},           {"User", "ada"},     {"Partition", "a,b"},
      {"ReqTRES", "cpu=2,mem=1.50G"}, {"JobName", name},   {"Account", "x1"},
      {"Timelimit", "1-00:00:00"},    {"SubmitLine", line}};
  std::swap(cells[*rc::gen::inRange<std::size_t>(0, cells.size())],
            cells[*rc::gen::inRange<std::size_t>(0, cells.size())]);
  List headings, values;
  for (const auto& [heading, value] : cells) {
    headings.push_back(heading);
    values.push_back(value);
  }
  const auto job =
      RowLayout::from_header(join(headings, delimiter)).value().read_row(join(values, delimiter));
  RC_ASSERT(job || delimiter.find_first_of("\t<") != 0);
  RC_PRE(job.has_value());
  RC_ASSERT(job->user == "ada" && job->id == 7);
  RC_ASSERT(job->name.value_or(name) == name && job->submit_line.value_or(line) == line);
  RC_ASSERT(job->partition.value_or("a,b") == "a,b" && job->time_limit.value_or("1440") == "1440");
  RC_ASSERT(job->requested.memory.value_or(1536) == 1536);
}

}  // namespace
}  // namespace spolicy
