-- The gate, and the same rules as a site would write them in job_submit.lua. The shim and
-- broken_rules come before this text. A request's comment names the contender that judges it.

local function given(number, unset) return number ~= unset and number or nil end

local function features_of(job_desc)
  local features = {}
  for feature in (job_desc.features or ""):gmatch("[%w_.-]+") do features[feature] = true end
  return features
end

-- All the GPUs of a TRES list, and those without a type.
local function gpus_in(list)
  local all, untyped = 0, 0
  for request in (list or ""):gmatch("gpu([^,]*)") do
    local count = tonumber(request:match("[:=](%d+)$")) or 1
    all = all + count
    if request:match("^[:=]?%d*$") then untyped = untyped + count end
  end
  return all, untyped
end

-- As sites often write it: it takes a list for one partition, and knows only --gres and --mem.
local function minimal(job_desc)
  local job = {
    partition = job_desc.partition or "cpu",
    account = job_desc.account,
    qos = job_desc.qos,
    name = job_desc.name,
    time = given(job_desc.time_limit, slurm.NO_VAL),
    mem = job_desc.min_mem_per_node,
    nodes = given(job_desc.max_nodes, slurm.NO_VAL) or 1,
    cpus = job_desc.min_cpus,
    features = features_of(job_desc),
  }
  job.gpus_per_node, job.untyped_gpus = gpus_in(job_desc.tres_per_node)
  return broken_rules(job)
end

local function default_partition(part_list)
  for name, partition in pairs(part_list) do
    if partition.flag_default == 1 then return name end
  end
end

local function number_per_gpu(list) return list and tonumber(list:match("(%d+)$")) end

-- The rules as the policy means them: in every spelling, for each partition and its defaults, and
-- at both ends of a range of nodes.
local function complete(job_desc, part_list)
  local tasks = given(job_desc.num_tasks, slurm.NO_VAL)
  local per_node = given(job_desc.ntasks_per_node, slurm.NO_VAL16)
  local least = given(job_desc.min_nodes, slurm.NO_VAL)
    or (tasks and per_node and math.ceil(tasks / per_node)) or 1
  local most = math.max(given(job_desc.max_nodes, slurm.NO_VAL) or least, least)
  local cpus_per_task = given(job_desc.cpus_per_task, slurm.NO_VAL16) or 1
  local cpus_per_gpu = number_per_gpu(job_desc.cpus_per_tres) or 0
  local least_cpus = given(job_desc.pn_min_cpus, slurm.NO_VAL16) or 1
  local sockets = given(job_desc.sockets_per_node, slurm.NO_VAL16) or 1
  local tasks_per_gpu = given(job_desc.ntasks_per_tres, slurm.NO_VAL16)
  local exclusive = job_desc.shared == 0
  local time = given(job_desc.time_limit, slurm.NO_VAL)
  local mem, mem_per_cpu = job_desc.min_mem_per_node, job_desc.min_mem_per_cpu
  local mem_per_gpu = number_per_gpu(job_desc.mem_per_tres)
  local in_job, untyped_in_job = gpus_in(job_desc.tres_per_job)
  local on_node, untyped_on_node = gpus_in(job_desc.tres_per_node)
  local on_socket, untyped_on_socket = gpus_in(job_desc.tres_per_socket)
  local of_task, untyped_of_task = gpus_in(job_desc.tres_per_task)
  local job = {
    account = job_desc.account,
    qos = job_desc.qos or job_desc.default_qos,
    name = job_desc.name,
    features = features_of(job_desc),
    untyped_gpus = untyped_in_job + untyped_on_node + untyped_on_socket + untyped_of_task,
  }

  local broken = {}
  for name in (job_desc.partition or default_partition(part_list)):gmatch("[^,]+") do
    local partition = part_list[name] or {}
    job.partition = name
    job.time = time or given(partition.default_time, slurm.NO_VAL) or partition.max_time
    local node_cpus = exclusive and partition.total_cpus / partition.total_nodes or least_cpus
    for nodes = least, most, math.max(most - least, 1) do
      local job_tasks = tasks or nodes * (per_node or 1)
      local gpus = math.max(in_job, on_node * nodes, on_socket * sockets * nodes, of_task * job_tasks)
      if tasks_per_gpu and gpus == 0 then
        gpus = math.ceil(job_tasks / tasks_per_gpu)
        job.untyped_gpus = gpus
      end
      job.nodes, job.gpus_per_node = nodes, math.ceil(gpus / nodes)
      job.cpus = math.max(job_tasks * cpus_per_task, gpus * cpus_per_gpu, nodes * node_cpus)
      local per_cpu = mem_per_cpu or (not mem and not mem_per_gpu and partition.def_mem_per_cpu)
      job.mem = (mem == 0 and math.huge) or mem or (per_cpu and per_cpu * math.ceil(job.cpus / nodes))
        or (mem_per_gpu and mem_per_gpu * job.gpus_per_node) or partition.def_mem_per_node
      for _, message in ipairs(broken_rules(job)) do broken[#broken + 1] = message end
    end
  end
  return broken
end

local function refusing(check)
  return function(job_desc, part_list)
    local broken = check(job_desc, part_list)
    for _, message in ipairs(broken) do slurm.user_msg(message) end
    return #broken == 0 and slurm.SUCCESS or slurm.ERROR
  end
end

local contenders = {
  nothing = function() return slurm.SUCCESS end,
  gate = site_policy.submit,
  lua = refusing(complete),
  minimal = refusing(minimal),
}

function slurm_job_submit(job_desc, part_list, uid)
  return contenders[job_desc.comment](job_desc, part_list, uid)
end
