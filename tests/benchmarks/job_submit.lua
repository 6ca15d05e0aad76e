-- Times one contender on each request, and keeps no job. It follows the shim, broken_rules and
-- samples_path. The request's comment names the contender.

-- What a site writes in place of the controller's gate.
local function read_job(job_desc)
  local function given(number, unset) return number ~= unset and number or nil end
  local job = {
    partition = job_desc.partition or "cpu",
    account = job_desc.account,
    qos = job_desc.qos,
    name = job_desc.name,
    time = given(job_desc.time_limit, slurm.NO_VAL),
    mem = job_desc.min_mem_per_node,
    nodes = given(job_desc.max_nodes, slurm.NO_VAL) or 1,
    cpus = job_desc.min_cpus,
    features = {},
    gpus_per_node = 0,
    untyped_gpus = 0,
  }
  for feature in (job_desc.features or ""):gmatch("[%w_.-]+") do job.features[feature] = true end
  for request in (job_desc.tres_per_node or ""):gmatch("gpu([^,]*)") do
    local count = tonumber(request:match(":(%d+)$")) or 1
    job.gpus_per_node = job.gpus_per_node + count
    if request:match("^:?%d*$") then job.untyped_gpus = job.untyped_gpus + count end
  end
  return job
end

local contenders = {
  nothing = function() return slurm.SUCCESS end,
  gate = site_policy.submit,
  lua = function(job_desc)
    local broken = broken_rules(read_job(job_desc))
    for _, message in ipairs(broken) do slurm.user_msg(message) end
    return #broken == 0 and slurm.SUCCESS or slurm.ERROR
  end,
}

function slurm_job_submit(job_desc, part_list, uid)
  local contender = contenders[job_desc.comment]
  local started = os.clock()
  local verdict = contender(job_desc, part_list, uid)
  local seconds = os.clock() - started
  if verdict == slurm.SUCCESS then
    local samples = io.open(samples_path, "a")
    samples:write(seconds, "\n")
    samples:close()
  end
  return slurm.ESLURM_ACCESS_DENIED
end
