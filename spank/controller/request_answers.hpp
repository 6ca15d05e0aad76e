// What a request to slurmctld says of its user, its host and its defaults. Nothing here sends a
// request, since the controller's locks are held.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "spank/controller/controller_cluster.hpp"
#include "spank/controller/slurm_lua.hpp"
#include "spank/controller/user_cache.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// What job_submit/lua hands to its script.
struct JobRequest {
  LuaTable job_desc;
  LuaTable job_rec;  // Exists only for an update.
  LuaTable part_list;
  LuaTable slurm;
  JobMessage* message = nullptr;  // job_desc itself, in the release built for.
  void* record = nullptr;         // The same for job_rec.

  // The job as it stands, where job_desc may hold only a change to it.
  [[nodiscard]] const LuaTable& job() const { return job_rec.exists() ? job_rec : job_desc; }
};

// What is kept from one request to the next.
struct SiteCache {
  KeptCluster cluster;
  bool is_own_release = false;  // Whether Slurm's structs are laid out as this build expects.
  UserCache users;
};

class RequestAnswers final : public AnswerSource {
 public:
  RequestAnswers(const JobRequest& request, SiteCache& cache) : request_(request), cache_(cache) {}
  Answer ask(Question question, std::string_view key) override;
  [[nodiscard]] bool is_cached(Question question, std::string_view key) const override;
  void recheck_groups() override { user_request_.recheck = true; }
  [[nodiscard]] bool asked_for_groups() const { return asked_for_groups_; }
  // The job's owner, who may not be the one who sent the request.
  [[nodiscard]] std::optional<uid_t> owner() const;

 private:
  // The field of job_desc, or else of job_rec.
  [[nodiscard]] std::optional<std::string> job_text(Field field) const;
  Answer ask_about_owner(Question question, std::string_view key);
  [[nodiscard]] Answer ask_environment(Question question, std::string_view name) const;
  [[nodiscard]] Answer submit_host() const;
  [[nodiscard]] Answer default_partition() const;
  [[nodiscard]] Answer reservation_partition(std::string_view names) const;
  [[nodiscard]] std::optional<std::string> job_partition() const;
  [[nodiscard]] Answer default_qos() const;

  const JobRequest& request_;
  SiteCache& cache_;
  UserCache::Request user_request_;
  bool asked_for_groups_ = false;
};

}  // namespace spolicy
