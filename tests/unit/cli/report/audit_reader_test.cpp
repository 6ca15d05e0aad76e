#include "spank/cli/report/audit_reader.hpp"

#include <gmock/gmock.h>

namespace spolicy {
namespace {

// Sites keep their logs for years: this line must open in every later release.
const std::string format_1 =
    R"({"format":1,"time":"2026-12-26T04:00:00Z","user":"ada","host":"login1","command":"sbatch",)"
    R"("gate":"plugin","slurm":"22.05","faults":1,"verdict":"reject","components":[{"given":{)"
    R"("--hold":{"from":"command line"},"--time":{"text":"3-0","from":"job.sh:2"},)"
    R"("--wrap":{"withheld":true,"from":"command line"}},"facts":{"comment":"x","gpus":0,)"
    R"("groups":["a","b"],"in_job":false,"mem":"unlimited","time":4320,"today":"2026-12-26"},)"
    R"("absent":["partition_info.default_time"]}],)"
    R"("findings":[{"rule":"max-time","level":"reject","component":0,"message":"m","hint":"h"}],)"
    R"("rewrites":[{"rule":"a","component":0,"option":"--qos","value":"low","applied":false},)"
    R"({"rule":"b","component":0,"option":"--nice","value":null}]})";

std::string format_1_with(const std::string& old, const std::string& replacement) {
  return std::string(format_1).replace(format_1.find(old), old.size(), replacement);
}

TEST(AuditReader, OpensFormat1) {
  const Record record = std::get<RepeatedRecord>(read_log_line(format_1)).record;
  EXPECT_EQ(record.stamp->user, "ada");
  EXPECT_EQ(record.stamp->release, (Release{22, 5}));
  EXPECT_EQ(record.verdict, Verdict::reject);
  const auto& [given, facts, absent] = record.components.at(0);
  EXPECT_EQ(given.at(0).text, std::nullopt);
  EXPECT_EQ(given.at(1).text, "3-0");
  EXPECT_TRUE(given.at(2).withheld);
  EXPECT_TRUE(facts == (FactValues{{"gpus", Count{0}},
                                   {"groups", List{"a", "b"}},
                                   {"in_job", false},
                                   {"mem", Mebibytes::everything()},
                                   {"time", Minutes::of(4320)},
                                   {"today", Date{2026, 12, 26}}}));
  EXPECT_EQ(absent, List{"partition_info.default_time"});
  EXPECT_EQ(record.findings.at(0).rule, "max-time");
  EXPECT_FALSE(record.rewrites.at(0).rewrite.applied);
  EXPECT_EQ(record.rewrites.at(1).rewrite.change, Change::unset);
}

TEST(AuditReader, FindsTheRecordHoweverTheLineWasSaved) {
  for (const std::string& line : {
           "\xEF\xBB\xBF" + format_1 + "\r",
           "Dec  6 04:00:00 login1 site-policy[7]: " + format_1,
           "2026-12-26T04:00:00.1+01:00 login1 site-policy: " + format_1,
           "<14>site-policy[7]: " + format_1,
           "<14>1 2026-12-26T04:00:00Z login1 site-policy 7 - -  " + format_1,
           format_1_with("\"host\"", R"("added_later":[1],"host")"),
       }) {
    EXPECT_TRUE(std::holds_alternative<RepeatedRecord>(read_log_line(line))) << line;
  }
}

TEST(AuditReader, CountsAFoldedLineAsOftenAsItCame) {
  const auto line =
      "Dec 26 04:00:00 h site-policy[7]: message repeated 3 times: [ " + format_1 + "]";
  EXPECT_EQ(std::get<RepeatedRecord>(read_log_line(line)).times, 3U);
}

TEST(AuditReader, PassesOverFaultsAndOtherPrograms) {
  EXPECT_TRUE(
      std::holds_alternative<FaultLine>(read_log_line("Dec 26 h site-policy[7]: fault: {")));
  for (const std::string& line : {std::string(" \r"), std::string("-- No entries --"),
                                  "Dec 26 04:00:00 h sudo[1]: site-policy: " + format_1}) {
    EXPECT_TRUE(std::holds_alternative<OtherLine>(read_log_line(line))) << line;
  }
}

TEST(AuditReader, SaysWhatIsWrongWithADamagedLine) {
  const auto reason = [](const std::string& line) {
    return std::get<Failure>(read_log_line(line)).reason;
  };
  using testing::HasSubstr;
  EXPECT_THAT(reason("junk"), HasSubstr("neither"));
  EXPECT_THAT(reason(format_1.substr(40)), HasSubstr("neither"));
  EXPECT_THAT(reason(format_1_with(":1,", ":2,")), HasSubstr("format 2"));
  EXPECT_THAT(reason(format_1_with("\"ada\"", "7")), HasSubstr("user"));
  EXPECT_THAT(reason(format_1_with("4320", "[]")), HasSubstr("time"));
  EXPECT_THAT(reason(format_1_with("22.05", "new")), HasSubstr("slurm"));
  EXPECT_THAT(reason("{\"format\":" + std::string(100000, '[')), HasSubstr("JSON"));
  for (std::size_t length = 1; length < format_1.size(); ++length) {
    EXPECT_THAT(reason(format_1.substr(0, length)), HasSubstr("JSON"));
  }
}

}  // namespace
}  // namespace spolicy
