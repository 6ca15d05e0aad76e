#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "parser/values/text.hpp"
#include "spank/policy/tables/lookup.hpp"
#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

using testing::HasSubstr;

constexpr const char* bank_table = R"(
  [table.bank]
  key = "account"
  columns = { hours_left = "count", owner = "text" }
  file = "b.csv"
  [[rule]]
  name = "r"
  message = "{bank.hours_left} {bank.owner}"
)";

std::string message_for(Trial& trial, const std::string& options) {
  return trial.run("sbatch " + options).decision.findings.at(0).message;
}

std::string row_of_physics(const std::string& file) {
  Trial trial(bank_table, {}, {{"b.csv", file}});
  std::string by_one_pass = message_for(trial, "-A physics");
  const auto errors = deferred_errors(trial.policy, trial.cache);
  if (!errors.empty()) return to_text(errors.front());
  EXPECT_EQ(message_for(trial, "-A physics"), by_one_pass);
  return by_one_pass;
}

TEST(TableFile, IsReadAsPeopleSaveIt) {
  for (const char* file : {
           "account,hours_left,owner\nphysics,12,Zoë\n",
           "\xEF\xBB\xBF"
           "Account,Hours Left,Owner\r\nbiology,1,x\r\nPHYSICS,12,Zoë",
           "account,hours_left,owner\rphysics,12,Zoë\r",
           "owner;other;hours-left;account\nZoë;1,5;12,00;physics\n;;;\n",
           "account\thours_left\towner\nphysics\t 12 \t\u00A0Zoë\n",
           "Account|hours_left|Owner|\n||Total|\nphysics|12|Zoë|\n",
           "Balances, \"May\nsep=,\n\naccount,hours_left,owner,,\n\n# a, b\nphysics,12.0,Zoë,,\n",
           "\"account\",\"note\",\"hours_left\",\"owner\"\n\"a\",\"x\nphysics,\"\"y\",\"1\",\"\"\n"
           "\"physics\", \"5\"\" disk\",\"12\",\"Zoë\"\n",
           "account,note,hours_left,owner\nphysics,5\" disk,12,Zoë\n",
       }) {
    EXPECT_EQ(row_of_physics(file), "12 Zoë") << file;
  }
  EXPECT_EQ(row_of_physics("account,hours_left,owner\nphysics,,\n*,1,x\n"), "none none");
  EXPECT_EQ(row_of_physics("account,hours_left,owner\n*,1,x\n"), "1 x");
  EXPECT_EQ(row_of_physics("account,hours_left,owner\n"), "none none");
}

TEST(TableFile, AnErrorHasItsLineAndItsCause) {
  const std::string header = "account,hours_left,owner\n";
  for (const auto& [file, error] : std::vector<std::pair<std::string, std::string>>{
           {header + "a,1,\n\nA,2,\n", "b.csv:4:1: line 2 has the same key"},
           {header + "a,1.5h,\n", "b.csv:2:1: hours_left takes a number, not \"1.5h\""},
           {header + "a,1.000,\n", "may have a thousands separator"},
           {header + "a,1,234,x\n", "b.csv:2:1: this row has more cells than the header"},
           {header + "a,1,\"x\nb,2,y\n", "b.csv:2:1: a quote is not closed"},
           {"account,hours,owner\n", "b.csv:1:1: the header lacks hours_left"},
           {"account,hours_left,owner,Owner\n", "names owner twice"},
           {"", "has no header"},
           {std::string("a\0c\0", 4), "UTF-16"},
           {header + std::string(200'001, '\n'), "at most 200000 rows"},
       }) {
    EXPECT_THAT(row_of_physics(file), HasSubstr(error));
  }
}

TEST(TableFile, AnotherAccountsBadRowStopsNoJobInACommand) {
  Trial trial(std::string(bank_table) + "when.bank.hours_left = true", {},
              {{"b.csv", "account,hours_left,owner\na,x,\nb,2,\n"}});
  EXPECT_EQ(trial.run("sbatch -A b").faults(), "");
  EXPECT_THAT(trial.run("sbatch -A a").faults(), HasSubstr("b.csv:2"));
}

TEST(TableFile, ACountMayHaveAFraction) {
  const auto hours = [](const std::string& cell) {
    return row_of_physics("account;hours_left;owner\nphysics;" + cell + ";x\n");
  };
  for (const auto& [cell, count] : std::map<std::string, std::string>{{"10.5", "10"},
                                                                      {"10,99", "10"},
                                                                      {"-3.5", "-3"},
                                                                      {".5", "0"},
                                                                      {"0.125", "0"},
                                                                      {"1234.567", "1234"},
                                                                      {"1.2345", "1"},
                                                                      {"1.2E+05", "120000"}}) {
    EXPECT_EQ(hours(cell), count + " x");
  }
  for (const char* cell :
       {"1,234", "-12.500", "1,234.5", "1.234.567", "1'000", "1 000", "1\u202F000"}) {
    EXPECT_THAT(hours(cell), HasSubstr("may have a thousands separator"));
  }
  for (const char* cell : {".", "1.2.3", "1e99", "1e", "x.5"}) {
    EXPECT_THAT(hours(cell), HasSubstr("takes a number"));
  }
}

TEST(TableFile, ABadRowIsAFaultOnlyForTheJobsThatNeedIt) {
  Trial trial(std::string(bank_table) + "when.bank.hours_left = true", {},
              {{"b.csv",
                "account,hours_left,owner\ncell,x,\nwide,1,2,3\ntwice,1,\nopen,1,\"x\ngood,7,y\n"
                "twice,2,\nlater,8,\"z\"\n\"key,1,\nold-*,x,\n*,9,w\n"}});
  const auto expect_verdicts = [&trial] {
    for (const auto& [account, line] : std::map<std::string, std::string>{{"cell", "2"},
                                                                          {"wide", "3"},
                                                                          {"open", "5"},
                                                                          {"twice", "7"},
                                                                          {"key", "9"},
                                                                          {"old-1", "10"}}) {
      EXPECT_THAT(trial.run("sbatch -A " + account).faults(), HasSubstr("b.csv:" + line + ":"));
      EXPECT_EQ(trial.decision.faults.at(0).blame, Blame::site);
    }
    EXPECT_EQ(message_for(trial, "-A good"), "7 y");
    EXPECT_EQ(message_for(trial, "-A later"), "8 z");
    EXPECT_EQ(message_for(trial, "-A other"), "9 w");
    EXPECT_EQ(trial.faults(), "");
  };
  expect_verdicts();
  EXPECT_EQ(deferred_errors(trial.policy, trial.cache).size(), 6U);
  EXPECT_EQ(deferred_errors(trial.policy, trial.cache, WithBadRows::no).size(), 0U);
  expect_verdicts();
}

RC_GTEST_PROP(TableFile, SkippingRowsFindsWhatReadingThemAllDoes, ()) {
  const auto note =
      rc::gen::element<std::string>("", "a", "5\" disk", "\"\"", "\"a,\"", R"("a""")",
                                    "\"x\n,physics,66\n\"", "\"\"\"\n,*,67\n\"", "\"");
  const auto key = rc::gen::element<std::string>("physics", " Physics ", "\"physics\"", "physics2",
                                                 "*", "b", "P*", "*s", "[a-o]*");
  std::string file = "\xEF\xBB\xBFowner,account,hours_left\n";
  for (int row = *rc::gen::inRange(0, 6); row > 0; --row) {
    file += *note + "," + *key + "," + *rc::gen::element<std::string>(std::to_string(row), "x") +
            *rc::gen::element<std::string>("\n", "\r\n");
  }
  Trial trial(bank_table, {}, {{"b.csv", file}});
  const std::string by_skipping = trial.run("sbatch -A physics").printed() + trial.faults();
  deferred_errors(trial.policy, trial.cache);
  RC_ASSERT(trial.run("sbatch -A physics").printed() + trial.faults() == by_skipping);
}

RC_GTEST_PROP(TableFile, GivesBackAnyCellThatIsWrittenWithQuotes, ()) {
  const auto text =
      rc::gen::container<std::string>(rc::gen::elementOf(std::string("a\",;|\n\t é")));
  const char separator = *rc::gen::elementOf(std::string(",;|\t"));
  const auto quoted = [](const std::string& cell) {
    std::string written = "\"";
    for (const char letter : cell) written.append(letter == '"' ? 2 : 1, letter);
    return written + "\"";
  };
  const std::string owner = "x" + *text + "x";
  const std::string file = join(List{"account", "owner", "hours_left\nother", quoted(*text),
                                     "1\nphysics", quoted(owner), "2"},
                                std::string(1, separator));
  RC_ASSERT(row_of_physics(file) == "2 " + owner);
}

std::string cell_for(const std::string& table, const std::string& options, FactValues facts = {}) {
  Trial trial("[table.t]\ncolumns.v = 'text'\n" + table + "\n" + one_rule("message = '{t.v}'"),
              std::move(facts));
  return trial.policy.errors.empty() ? message_for(trial, options) : trial.policy.errors[0].message;
}

TEST(Table, AKeyComparesAsItsFactDoes) {
  EXPECT_EQ(cell_for("key = 'qos'\nrows.High.v = 'a'", "-q HIGH"), "a");
  EXPECT_EQ(cell_for("key = 'partition'\nrows.Gpu.v = 'a'", "-p gpu"), "none");
  EXPECT_EQ(cell_for("key = 'time'\nrows.'1:00:00'.v = 'a'", "-t 60"), "a");
  EXPECT_EQ(cell_for("key = 'interactive'\nrows.false.v = 'a'", ""), "a");
  EXPECT_EQ(
      cell_for("key = 'host'\nrows.'login[1-3]'.v = 'a'", "", {{"host", std::string("login2")}}),
      "a");
  EXPECT_EQ(
      cell_for("key = 'features'\nrows.'*'.v = 'a'\nrows.y.v = 'b'\nrows.x.v = 'c'", "-C 'x&y'"),
      "b");
}

TEST(Table, RowsNestAndAnOwnRowComesFirst) {
  const std::string table =
      "key = ['partition', 'qos']\nrows.a.x.v = 'ax'\nrows.a.'*'.v = 'a*'\n"
      "rows.'*'.y.v = '*y'\nrows.b.x.v = 'bx'";
  EXPECT_EQ(cell_for(table, "-p a -q x"), "ax");
  EXPECT_EQ(cell_for(table, "-p a -q y"), "a*");
  EXPECT_EQ(cell_for(table, "-p a"), "a*");
  EXPECT_EQ(cell_for(table, "-p b -q y"), "*y");
  EXPECT_EQ(cell_for(table, "-p c -q x"), "none");
}

TEST(Table, AnExactKeyComesFirstAndThenThePatternsInOrder) {
  const std::string table =
      "key = 'partition'\nrows.'*'.v = 'other'\nrows.'gpu-?'.v = 'one'\nrows.'gpu-*'.v = 'gpu'\n"
      "rows.'*-long'.v = 'long'\nrows.gpu-a.v = 'exact'";
  EXPECT_EQ(cell_for(table, "-p gpu-a"), "exact");
  EXPECT_EQ(cell_for(table, "-p gpu-b"), "one");
  EXPECT_EQ(cell_for(table, "-p gpu-long"), "gpu");
  EXPECT_EQ(cell_for(table, "-p cpu-long"), "long");
  EXPECT_EQ(cell_for(table, "-p GPU-b"), "other");
  EXPECT_EQ(cell_for("key = 'qos'\nrows.'H[A-J]*'.v = 'a'", "-q hIgh"), "a");
  EXPECT_EQ(cell_for("key = 'host'\nrows.'login*'.v = 'a'", "", {{"host", std::string("login2")}}),
            "a");
  const std::string nested =
      "key = ['partition', 'qos']\nrows.gpu.x.v = 'a'\nrows.'g*'.'y*'.v = 'b'";
  EXPECT_EQ(cell_for(nested, "-p gpu -q y1"), "b");
  EXPECT_EQ(cell_for(nested, "-p cpu -q y1"), "none");
}

TEST(Table, ACountInThePolicyMayHaveAFraction) {
  Trial trial("[table.t]\nkey = 'qos'\ncolumns.n = 'count'\nrows.a.n = 10.9\nrows.b.n = '2,5'\n" +
              one_rule("message = '{t.n}'"));
  EXPECT_EQ(message_for(trial, "-q a"), "10");
  EXPECT_EQ(message_for(trial, "-q b"), "2");
}

TEST(Table, AMistakeIsALoadError) {
  EXPECT_EQ(cell_for("key = 'qos'\nrows.a.v = 'a'\nrows.A.v = 'b'", ""),
            "another row has the same key");
  EXPECT_EQ(cell_for("key = 'qos'\nrows.a.w = 'a'", ""), "unknown key \"w\"");
  EXPECT_EQ(cell_for("key = 'qos'", ""), "a table has either rows or a file");
  EXPECT_EQ(cell_for("key = 'qoss'\nrows = {}", ""), "unknown fact \"qoss\"");
  EXPECT_THAT(cell_for("key = 'cpus'\nrows.many.v = 'a'", ""), HasSubstr("takes a whole number"));
  EXPECT_THAT(cell_for("key = 't.v'\nrows = {}", ""), HasSubstr("depends on itself"));
}

constexpr const char* limits_table = R"(
  [table.limits]
  key = "partition"
  columns = { time = "time", mem = "size", qos = "list", open = "flag", groups = "list" }
  rows.gpu = { time = "2-0", mem = "64G", qos = ["a", "b"], open = true, groups = ["vis"] }
  rows."*" = { time = 60 }
)";

TEST(Table, AColumnServesWhereverAFactDoes) {
  for (const auto& [body, passes, fails] : std::vector<std::array<std::string, 3>>{
           {"limit.time = { max = '{limits.time}' }", "-p gpu -t 600", "-p gpu,cpu -t 600"},
           {"require.qos = '{limits.qos}'", "-p gpu -q B", "-p gpu -q c"},
           {"require.limits.open = true", "-p gpu", "-p cpu"},
           {"forbid.limits.qos = { glob = 'a*' }", "-p cpu", "-p gpu"},
           {"require.groups = '{limits.groups}'", "-p cpu", "-p gpu"},
           {"require.lua = 'job.limits.time > 60'", "-p gpu", "-p cpu"},
       }) {
    Trial trial(limits_table + one_rule(body), {{"groups", List{"users"}}});
    EXPECT_TRUE(trial.accepts(passes)) << body;
    EXPECT_FALSE(trial.accepts(fails)) << body;
  }
  Trial trial(limits_table +
              one_rule("cap.--time = '{limits.time}'\ndefault.--mem = '{limits.mem}'"));
  EXPECT_EQ(trial.run("sbatch -p gpu -t 9-0").option("time"), "2-00:00:00");
  EXPECT_EQ(trial.option("mem"), "64G");
  EXPECT_EQ(trial.run("sbatch -p cpu").option("mem"), "-");
}

TEST(Table, ARefusalHasItsUnderlineAndItsFix) {
  Trial trial(limits_table +
              one_rule("limit.mem = { max = '{limits.mem}' }\nrequire.qos = '{limits.qos}'"));
  const std::string printed =
      trial.run_with_fixes("sbatch job.sh", "#SBATCH -p gpu -q c -c 16 --mem-per-cpu=8G\n")
          .printed();
  EXPECT_THAT(printed, HasSubstr(R"(--qos is "c", and must be "a" or "b")"));
  EXPECT_THAT(printed, HasSubstr("^^^^^^^^^^^^^^^^\n  hint: Use --mem-per-cpu=4G."));
  EXPECT_THAT(describe_policy(trial.policy), HasSubstr("gpu: mem 64G, qos \"a,b\""));
}

TEST(Table, WhatOneRuleAssumesOfTheDefaultAccountIsNotKeptForTheNext) {
  struct WithoutDefaults : Trial {
    using Trial::Trial;
    Answer ask(Question question, std::string_view key) override {
      return question == Question::default_account ? Unknown{} : Trial::ask(question, key);
    }
  } trial("[table.t]\nkey = 'account'\ncolumns.most = 'count'\nrows.'*'.most = 1\n" +
          one_rule("limit.cpus = { max = '{t.most}' }\nlevel = 'warn'") +
          "[[rule]]\nname = 'gate'\nlimit.cpus = { max = '{t.most}' }");
  trial.options.controller_judges = [](const Rule& rule) { return rule.name == "gate"; };
  EXPECT_TRUE(trial.accepts("-c 2"));
  EXPECT_EQ(trial.rules_at(Level::warn), List{"r"});
}

}  // namespace
}  // namespace spolicy
