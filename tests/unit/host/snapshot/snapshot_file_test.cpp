#include "spank/host/snapshot/snapshot_file.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <set>

#include "tests/unit/scratch_folder.hpp"

namespace spolicy {
namespace {

std::string snapshot_of_users(const std::set<std::string>& names) {
  SnapshotRecords records;
  for (const std::string& name : names) {
    records[{RecordKind::user, name}] = share(UserAccounts{.default_account = "of " + name});
  }
  return snapshot_text({"here", 0, true}, records);
}

std::optional<std::string> default_account_in(SnapshotFile& file, const std::string& user) {
  const SharedRecord record = file.fetch(RecordKind::user, user);
  const auto* accounts = std::get_if<UserAccounts>(record.get());
  return accounts != nullptr ? accounts->default_account : std::nullopt;
}

TEST(SnapshotFile, GivesEachRecordThatWasWrittenAndNoOther) {
  const ScratchFolder folder;
  EXPECT_TRUE(rc::check([&folder] {
    const auto name = rc::gen::nonEmpty(
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab.-1"))));
    const auto names = *rc::gen::container<std::set<std::string>>(name);
    SnapshotFile file(folder.write("snapshot", snapshot_of_users(names)));
    file.verify();
    for (const std::string& each : names)
      RC_ASSERT(default_account_in(file, each).value() == "of " + each);
    RC_ASSERT(!default_account_in(file, "other").has_value());
  }));
}

TEST(SnapshotFile, NeverGivesAWrongRecordWhenAByteHasChanged) {
  const ScratchFolder folder;
  const std::string whole = snapshot_of_users({"ada", "bo"});
  std::size_t noticed = 0;
  for (std::size_t at = whole.find('\n'); at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] ^= 1;
    try {
      SnapshotFile file(folder.write("snapshot", damaged));
      file.verify();
      EXPECT_EQ(default_account_in(file, "ada"), "of ada") << at;
    } catch (const UnusableSnapshot&) {
      ++noticed;
    }
  }
  EXPECT_GT(noticed, whole.size() / 2);
}

}  // namespace
}  // namespace spolicy
