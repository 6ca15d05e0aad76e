#include "spank/controller/audit_writer.hpp"

#include <gmock/gmock.h>
#include <malloc.h>
#include <pthread.h>

#include <future>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "spank/host/audit/audit.hpp"

namespace spolicy {
namespace {

Record refusal_of(const std::string& user, std::size_t value_size = 1, std::size_t rewrites = 0) {
  const std::string value(value_size, 'x');
  Record record{.stamp = Stamp{.user = user}, .verdict = Verdict::reject};
  record.components.push_back({{{"site-project", value}}, {{"site_project", value}}});
  record.findings.push_back({.rule = "project", .message = value});
  for (std::size_t at = 0; at < rewrites; ++at) {
    record.rewrites.push_back({{.rule = "unset", .option = "env." + value}});
  }
  return record;
}

std::size_t allocated_bytes() {
  // mallinfo2 is newer than RHEL 8.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  const auto heap = mallinfo();
#pragma GCC diagnostic pop
  return static_cast<std::size_t>(heap.uordblks) + static_cast<std::size_t>(heap.hblkhd);
}

TEST(AuditWriter, KeepsLittleMemoryWhileSyslogIsStuck) {
  for (const auto& [value_size, rewrites] : {std::pair(120'000U, 0U), std::pair(20'000U, 0U),
                                             std::pair(120'000U, 2U), std::pair(1U, 700U)}) {
    std::promise<void> is_stuck;
    std::promise<void> goes_on;
    std::vector<std::string> sent;
    {
      AuditWriter writer([&](const std::vector<std::string>& lines) {
        if (sent.empty()) {
          is_stuck.set_value();
          goes_on.get_future().wait();
        }
        sent.insert(sent.end(), lines.begin(), lines.end());
      });
      writer.add(refusal_of("first"));
      is_stuck.get_future().wait();
      const std::size_t before = allocated_bytes();
      for (int job = 0; job < 400; ++job) writer.add(refusal_of("ada", value_size, rewrites));
      EXPECT_LT(allocated_bytes(), before + (2 * largest_audit_queue)) << value_size;
      goes_on.set_value();
    }
    EXPECT_GT(sent.size(), largest_audit_queue / largest_waiting_record);
    EXPECT_THAT(sent.back(), testing::HasSubstr(R"("rule":"project")"));
  }
}

TEST(AuditWriter, AShrunkenRecordGivesTheSameLine) {
  for (const Record& whole : {refusal_of("ada", 120'000), refusal_of("ada", 1, 5000)}) {
    Record shrunken = whole;
    EXPECT_LE(shrink_to_wait(shrunken), largest_waiting_record);
    EXPECT_EQ(audit_line(shrunken), audit_line(whole));
  }
}

void set_stack_of_new_threads(std::size_t bytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, bytes), 0);
  ASSERT_EQ(pthread_setattr_default_np(&attributes), 0);
  pthread_attr_destroy(&attributes);
}

TEST(AuditWriter, SendsWhatWaitedOnceAThreadCanStart) {
  std::vector<std::string> sent;
  {
    AuditWriter writer([&sent](const std::vector<std::string>& lines) {
      sent.insert(sent.end(), lines.begin(), lines.end());
    });
    set_stack_of_new_threads(std::size_t{1} << 60);
    EXPECT_ANY_THROW(std::thread([] {}).join());
    writer.add(refusal_of("ada"));
    set_stack_of_new_threads(std::size_t{8} << 20);
    writer.add(refusal_of("bob"));
  }
  EXPECT_THAT(sent, testing::ElementsAre(testing::HasSubstr("ada"), testing::HasSubstr("bob")));
}

}  // namespace
}  // namespace spolicy
