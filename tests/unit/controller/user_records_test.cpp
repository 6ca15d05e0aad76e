// Against this host's user database, with records that are older than any test could wait for.
#include "spank/controller/user_records.hpp"

#include <gtest/gtest.h>

namespace spolicy {
namespace {

using namespace std::chrono_literals;

TEST(UserRecords, KeepAUserWhoVanishesForAnHour) {
  constexpr uid_t unlisted = 54321;
  UserRecords records;
  auto& record = records.users[unlisted];
  const auto name_after_lookup = [&] {
    const UserQuery query{.uid = unlisted, .request_began = UserRecords::Clock::now()};
    record.asked = query.request_began - 2min;
    EXPECT_TRUE(answer_from(records, query).needs_lookup);
    look_up_records(records, query);
    return to_text(std::get<Value>(answer_from(records, query).answer));
  };
  record.good = std::make_shared<const User>(User{"ada", unlisted, unlisted});
  EXPECT_EQ(name_after_lookup(), "ada");
  record.missing_since.value() -= 61min;
  EXPECT_EQ(name_after_lookup(), "54321");
}

}  // namespace
}  // namespace spolicy
