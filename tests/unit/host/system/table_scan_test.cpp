// A command scans a large table's file for its own job's lines.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "spank/host/system/policy_files.hpp"
#include "spank/policy/tables/lookup.hpp"
#include "spank/policy/tables/shortlist.hpp"

namespace spolicy {
namespace {

class ScannedTable {
 public:
  // `rows` follow enough others to fill several blocks.
  explicit ScannedTable(const std::string& rows) {
    std::filesystem::create_directory(folder_);
    std::ofstream(folder_ / "p.toml")
        << "table.t = { key = 'account', columns = { n = 'count' }, file = 't.csv' }\n";
    std::ofstream file(folder_ / "t.csv");
    file << "\xEF\xBB\xBFnote,account,n\n";
    for (int row = 0; row < 200; ++row) file << std::string(200, 'x') << ",z" << row << ",0\n";
    file << rows;
  }
  ScannedTable(const ScannedTable&) = delete;
  ScannedTable& operator=(const ScannedTable&) = delete;
  ~ScannedTable() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] Policy load() const { return load_policy(folder_ / "p.toml"); }

  [[nodiscard]] std::string row_of_physics(bool scans) const try {
    const Policy policy = load();
    if (!scans) policy.referenced_files.at(0)->set_scanner(nullptr);
    const Cells* cells = find_row(*policy.tables.at(0), {{"physics"}});
    return cells != nullptr && cells->at(0) ? to_text(*cells->at(0)) : "none";
  } catch (const RuleFault& fault) {
    return to_text(fault.diagnostic);
  }

 private:
  std::filesystem::path folder_ = testing::TempDir() + "table" + std::to_string(getpid());
};

TEST(TableScan, KeepsOnlyTheTopAndTheJobsLines) {
  const ScannedTable table("\"a\",\"PHYSICS\",\"7\"\r\n\"\",b,8\n,*,9");
  const auto lines = shortlist_lines(*table.load().tables.at(0), {{"physics"}});
  ASSERT_TRUE(lines);
  EXPECT_THAT(*lines, testing::EndsWith(",z99,0\n\"a\",\"PHYSICS\",\"7\"\r\n,*,9"));
  EXPECT_EQ(table.row_of_physics(true), "7");
}

TEST(TableScan, GivesAnErrorItsRealLine) {
  EXPECT_THAT(ScannedTable(",physics,x\n").row_of_physics(true), testing::HasSubstr("t.csv:202:"));
}

RC_GTEST_PROP(TableScan, FindsWhatReadingTheWholeFileDoes, ()) {
  const auto note =
      rc::gen::element<std::string>("", "a", "5\" disk", "\"\"", "\"a,\"", R"("a""")",
                                    "\"x\n,physics,66\n\"", "\"\"\"\n,*,67\n\"", "\"");
  const auto key =
      rc::gen::element<std::string>("physics", " Physics ", "\"physics\"", "physics2", "*", "b");
  std::string rows;
  for (int row = *rc::gen::inRange(0, 4); row > 0; --row) {
    rows += *note + "," + *key + "," + std::to_string(row) +
            *rc::gen::element<std::string>("\n", "\r\n");
  }
  const ScannedTable table(rows);
  RC_ASSERT(table.row_of_physics(true) == table.row_of_physics(false));
}

}  // namespace
}  // namespace spolicy
