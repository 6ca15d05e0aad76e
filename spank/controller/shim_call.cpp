#include "spank/controller/shim_call.hpp"

#include <exception>

#include "parser/values/text.hpp"
#include "spank/host/slurm/private_symbols.hpp"

namespace spolicy {

int answer_shim(HostLua lua, const std::function<ControllerGate&()>& gate) try {
  enum Argument { settings = 1, slurm, job_desc, job_rec, part_list, uid };
  const auto sender = static_cast<uid_t>(lua.number(uid).value());
  JobRequest request{.job_desc = {lua, job_desc},
                     .job_rec = {lua, job_rec},
                     .part_list = {lua, part_list},
                     .slurm = {lua, slurm}};
  ControllerGate& the_gate = gate();
  if (the_gate.host().knows_message) {
    request.message =
        static_cast<JobMessage*>(request.job_desc.address_in_metatable(job_desc_metatable_key()));
    request.job_desc.read_from(request.message);
    request.record = request.job_rec.address_in_metatable(job_rec_metatable_key());
  }
  const ControllerVerdict verdict = the_gate.judge(request, {lua, settings}, sender);
  const std::string log = join(verdict.log, "\n");
  lua.push_boolean(verdict.accepted);
  lua.push(verdict.message);
  lua.push(log);
  return 3;
} catch (const std::exception& error) {
  lua.push_nil();
  lua.push(error.what());
  return 2;
}

}  // namespace spolicy
