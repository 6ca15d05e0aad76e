#include "spank/controller/user_cache.hpp"

#include <fmt/core.h>

namespace spolicy {

Answer UserCache::ask(Request& request, uid_t uid, Question question, std::string_view key) {
  const auto now = Clock::now();
  if (!request.began) request.began = now;
  const UserQuery query{uid, question, std::string(key), *request.began, request.recheck};
  UserReply reply = answer_from(*records_, query);
  if (reply.needs_lookup) {
    threads_.run(
        uid, fmt::format("{} {} {}", static_cast<int>(question), query.recheck, key),
        [records = records_, query] { look_up_records(*records, query); }, request.wait_left);
    request.wait_left -= Clock::now() - now;
    reply = answer_from(*records_, query);
    if (reply.needs_lookup && !reply.failure) reply.failure = slow_user_database;
  }
  if (reply.failure && std::holds_alternative<Value>(reply.answer) && now >= next_notice_) {
    notice_ = *reply.failure + ", so the last good answer stays in force";
    next_notice_ = now + std::chrono::minutes(1);
  }
  return std::move(reply.answer);
}

}  // namespace spolicy
