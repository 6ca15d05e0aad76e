#include "spank/controller/user_records.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace spolicy {
namespace {

using RecordClock = UserRecords::Clock;
template <class Entry>
using UserRecord = UserRecords::Record<Entry>;
using Membership = UserRecords::Membership;

constexpr std::chrono::seconds record_kept_for{60};
constexpr std::chrono::seconds failure_retried_after{1};
// A directory that is down often answers "no such entry", as it does for one that was deleted.
constexpr std::chrono::hours deletion_believed_after{1};
constexpr std::size_t most_records = 100'000;
constexpr const char* entry_is_gone = "the user database has lost an entry that it had";

template <class Entry>
void store(UserRecord<Entry>& record, Lookup<Entry> result, RecordClock::time_point began) {
  if (record.asked > began) return;
  if (record.asked == RecordClock::time_point()) record.first_asked = began;
  record.asked = began;
  record.failure.reset();
  if (auto* entry = std::get_if<Entry>(&result)) {
    record.good = std::make_shared<const Entry>(std::move(*entry));
    record.found = began;
    record.missing_since.reset();
  } else if (auto* failure = std::get_if<Failure>(&result)) {
    record.failure = std::move(failure->reason);
  } else if (record.good) {
    record.missing_since = record.missing_since.value_or(began);
    if (began - *record.missing_since < deletion_believed_after) {
      record.failure = entry_is_gone;
    } else {
      record.good.reset();
    }
  }
}

// A user's text can name any number of groups that do not exist, so those go first.
template <class Table>
void make_room(Table& table) {
  if (table.size() < most_records) return;
  std::erase_if(table, [](const auto& entry) { return !entry.second.good; });
  if (table.size() > most_records * 9 / 10) table.clear();
}

// getgrouplist hides a failure. So the user has left a group only if its entry agrees.
Membership find_membership(const User& user, const Membership* last) {
  Membership now{group_ids_of(user)};
  if (last == nullptr) return now;
  const auto since = last->kept_since.value_or(RecordClock::now());
  const bool may_be_down = RecordClock::now() - since < deletion_believed_after;
  std::vector<gid_t> lost;
  std::ranges::set_difference(last->ids.all, now.ids.all, std::back_inserter(lost));
  bool failed = false;
  for (const gid_t gid : lost) {
    const auto entry = failed ? Lookup<Group>(Failure{}) : find_group(gid);
    failed = std::holds_alternative<Failure>(entry);
    const auto* group = std::get_if<Group>(&entry);
    const bool stays = group != nullptr
                           ? std::ranges::find(group->members, user.name) != group->members.end()
                           : failed || may_be_down;
    if (!stays) continue;
    now.ids.all.push_back(gid);
    now.kept_since = since;
  }
  std::ranges::sort(now.ids.all);
  return now;
}

// Answers one query. A request's thread runs it without look-ups, and another thread with them.
class RecordReader final : public GroupSearch {
 public:
  RecordReader(UserRecords& records, const UserQuery& query, bool looks_up)
      : records_(records), query_(query), looks_up_(looks_up) {}

  UserReply read() && {
    reply_.answer = answer();
    return std::move(reply_);
  }

 private:
  Answer answer() {
    if (query_.question == Question::group) {
      const auto gid = static_cast<gid_t>(std::stoul(query_.key));
      return group_name(name_of(gid), gid);
    }
    const auto user = get(
        records_.users, query_.uid, [](const auto& record) { return !record.good; },
        [this](const User*) { return find_user(query_.uid); });
    if (query_.question == Question::user) return user_name(lookup_of(user), query_.uid);
    if (!user.good) return user.failure ? Answer(Failure{*user.failure}) : Unknown{};
    user_ = user.good;

    const auto membership = get(
        records_.memberships, query_.uid, [this](const auto&) { return query_.recheck; },
        [this](const Membership* last) { return find_membership(*user_, last); });
    if (!membership.good) return Failure{membership.failure.value_or("")};
    if (membership.good->kept_since) reply_.failure = entry_is_gone;
    first_listed_ = membership.first_asked;
    return find(membership.good->ids, query_.key);
  }

  Lookup<NamedGroup> group_named(const std::string& name, const GroupIds& ids) override {
    const auto lists_user = [this](const Group& group) {
      return std::ranges::binary_search(group.members, user_->name);
    };
    // The directory was up when it gave the user's groups, if it has found this group since.
    const auto is_doubtful = [&](const UserRecord<Group>& record) {
      return query_.recheck &&
             (!record.good || record.found < first_listed_ || lists_user(*record.good));
    };
    const auto record = get(records_.groups, name, is_doubtful, [&name](const Group*) {
      Lookup<Group> entry = find_group(name);
      if (auto* group = std::get_if<Group>(&entry)) std::ranges::sort(group->members);
      return entry;
    });
    if (!record.good)
      return record.failure ? Lookup<NamedGroup>(Failure{*record.failure}) : Absent{};
    const Group& group = *record.good;
    const bool has_user = std::ranges::binary_search(ids.all, group.gid) || lists_user(group);
    if (!has_user && record.failure && record.found < first_listed_)
      return Failure{*record.failure};
    return NamedGroup{group.name, has_user};
  }

  Lookup<std::string> name_of(gid_t gid) override {
    return lookup_of(get(
        records_.group_names, gid,
        [this](const auto& record) { return query_.recheck && !record.good; },
        [gid](const std::string*) { return find_group_name(gid); }));
  }

  template <class Entry>
  static Lookup<Entry> lookup_of(const UserRecord<Entry>& record) {
    if (record.good) return *record.good;
    if (record.failure) return Failure{*record.failure};
    return Absent{};
  }

  // A record for which `is_doubtful` holds is old, unless it is newer than the request.
  template <class Key, class Entry, class IsDoubtful, class Fetch>
  UserRecord<Entry> get(UserRecords::Table<Key, Entry>& table, const Key& key,
                        const IsDoubtful& is_doubtful, const Fetch& fetch) {
    std::unique_lock lock(records_.mutex);
    const auto found = table.find(key);
    UserRecord<Entry> record =
        found != table.end() ? found->second : UserRecord<Entry>{.failure = slow_user_database};
    lock.unlock();
    const auto age = query_.request_began - record.asked;
    const bool failed =
        record.failure && (!record.good || query_.recheck || age > failure_retried_after);
    const bool is_old =
        age > RecordClock::duration() && (age > record_kept_for || failed || is_doubtful(record));
    if (is_old && looks_up_) {
      const auto began = RecordClock::now();
      Lookup<Entry> result = fetch(record.good.get());
      lock.lock();
      make_room(table);
      store(table[key], std::move(result), began);
      return table[key];
    }
    reply_.needs_lookup = reply_.needs_lookup || is_old;
    if (record.good && record.failure) reply_.failure = record.failure;
    return record;
  }

  UserRecords& records_;
  const UserQuery& query_;
  bool looks_up_;
  std::shared_ptr<const User> user_;
  RecordClock::time_point first_listed_;  // When the user's groups were first looked up.
  UserReply reply_;
};

}  // namespace

UserReply answer_from(UserRecords& records, const UserQuery& query) {
  return RecordReader(records, query, false).read();
}

void look_up_records(UserRecords& records, const UserQuery& query) {
  RecordReader(records, query, true).read();
}

}  // namespace spolicy
