-- Enforces the site's policy in slurmctld. `spolicy enable --controller` copies this file beside
-- slurm.conf. A job_submit.lua of your own can call it: see spank-site-policy(8).
site_policy = {
  policy = "site-policy.toml", -- A file or a folder. A relative path starts beside slurm.conf.
  on_error = "allow",          -- Or "reject": the verdict when the policy or the module is at fault.
}

local module = "/usr/lib/slurm/site_policy_controller.so"
local check, not_loaded = package.loadlib(module, "site_policy_check")
local last_fault

function site_policy.modify(job_desc, job_rec, part_list, uid)
  -- What an uncaught error does to a job differs between Slurm's releases.
  local ran, accepted, message, log =
    pcall(check, site_policy, slurm, job_desc, job_rec, part_list, uid)
  if not ran or accepted == nil then
    local fault = "site policy: cannot check jobs: " .. tostring(not_loaded or message or accepted)
    if fault ~= last_fault then slurm.error(fault) end
    local always_works = job_rec and (uid == 0 or job_desc.priority ~= slurm.NO_VAL)
    last_fault, message, log = fault, fault, ""
    accepted = always_works or site_policy.on_error ~= "reject"
    if accepted then message = "" end
  end
  if log ~= "" then
    for line in log:gmatch("[^\n]+") do slurm.error("site policy: " .. line) end
  end
  if message ~= "" then slurm.user_msg(message) end -- Not log_user, which takes "%" for a format.
  return accepted and slurm.SUCCESS or slurm.ESLURM_ACCESS_DENIED
end

function site_policy.submit(job_desc, part_list, uid)
  if not check then check, not_loaded = package.loadlib(module, "site_policy_check") end
  return site_policy.modify(job_desc, nil, part_list, uid)
end

slurm_job_submit, slurm_job_modify = site_policy.submit, site_policy.modify
