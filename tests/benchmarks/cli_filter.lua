-- What a site writes in place of the plugin. It follows broken_rules and with_defaults.

local function given(value)
  if value ~= nil and value ~= "" and value ~= "unset" then return value end
end

local function minutes(text)
  local days, clock = text:match("^(%d+)%-(.*)")
  if tonumber(days or 0) > 36500 then return nil end -- Slurm 22.05 prints its sentinel for none.
  local hours, mins = (clock or text):match("^(%d+):(%d+):")
  return hours and (days or 0) * 1440 + hours * 60 + mins
end

local units = { K = 1 / 1024, M = 1, G = 1024, T = 1024 * 1024, [""] = 1 }

local function mebibytes(text)
  local number, unit = text:match("^(%d+)(%u?)")
  return number and number * units[unit]
end

local function read_job(options)
  local job = {
    partition = given(options["partition"]) or "cpu",
    account = given(options["account"]),
    qos = given(options["qos"]),
    name = given(options["job-name"]),
    time = minutes(options["time"] or ""),
    mem = mebibytes(options["mem"] or ""),
    nodes = tonumber((options["nodes"] or ""):match("(%d+)$")) or 1,
    cpus = (tonumber(options["ntasks"]) or 1) * math.max(tonumber(options["cpus-per-task"]) or 1, 1),
    features = {},
    gpus_per_node = 0,
    untyped_gpus = 0,
  }
  for feature in (options["constraint"] or ""):gmatch("[%w_.-]+") do
    job.features[feature] = true
  end
  for request in (options["gres"] or ""):gmatch("gpu([^,]*)") do
    local count = tonumber(request:match(":(%d+)$")) or 1
    job.gpus_per_node = job.gpus_per_node + count
    if request:match("^:?%d*$") then job.untyped_gpus = job.untyped_gpus + count end
  end
  return job
end

function slurm_cli_setup_defaults() return slurm.SUCCESS end

function slurm_cli_post_submit() return slurm.SUCCESS end

function slurm_cli_pre_submit(options)
  if options["type"] == "srun" and os.getenv("SLURM_JOB_ID") then return slurm.SUCCESS end
  if with_defaults then
    if not minutes(options["time"] or "") then options["time"] = "4:00:00" end
    if not given(options["qos"]) then options["qos"] = "normal" end
    if not given(options["constraint"]) then options["constraint"] = "el9" end
  end
  local broken = broken_rules(read_job(options))
  for _, message in ipairs(broken) do slurm.log_error("%s", message) end
  return #broken == 0 and slurm.SUCCESS or slurm.ERROR
end
