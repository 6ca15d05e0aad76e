-- Stands in for slurmctld's job_submit/lua plugin, in the process that filter_process.cpp starts.
-- It runs under Lua 5.1 to 5.4.
local take, put, minutes_in, first_line = ...

-- The filter may replace any global.
local error, ipairs, loadfile, next, pcall, setmetatable, tonumber, tostring, type =
  error, ipairs, loadfile, next, pcall, setmetatable, tonumber, tostring, type
local floor, format, gsub, match, sub = math.floor, string.format, string.gsub, string.match, string.sub
local getinfo, sethook, open = debug.getinfo, debug.sethook, io.open

-- A record is names and values, up to an empty name. A value's first letter gives its type.
local function take_record()
  local record = {}
  for name in take do
    if name == "" then break end
    local word = take()
    local kind, value = sub(word, 1, 1), sub(word, 2)
    -- Slurm passes every number as a float, which shows from Lua 5.3 on.
    if kind == "n" then value = tonumber(value) + 0.0 end
    if kind == "b" then value = value == "1" end
    if kind == "r" then value = take_record() end
    record[name] = value
  end
  return record
end

local setup, constants, blank_job, writable, usual_partition, priorities =
  take_record(), take_record(), take_record(), take_record(), take_record(), take_record()
local partitions, reservations = take_record(), take_record()
local folder = match(setup.path, "^(.*)/") or "."

-- The line of the filter that has called into this file.
local function place()
  for level = 2, 20 do
    local frame = getinfo(level, "Sl")
    if frame and frame.currentline > 0 and frame.currentline < first_line then
      return format("%s:%d", match(frame.source, "[^/@]*$"), frame.currentline)
    end
  end
  return ""
end

local function report(event, subject, value) put(event, subject, value or "", place()) end

-- As in slurmctld, pairs() finds nothing in such a record.
local function opaque(get, set) return setmetatable({}, { __index = get, __newindex = set }) end

-- Files and programs.

-- A copy of the filter, with the files that it reads beside it, works away from the controller.
local function readable(path)
  if type(path) ~= "string" then return path end
  for _, each in ipairs({ path, folder .. "/" .. match(path, "[^/]*$") }) do
    local file = open(each, "r")
    if file and file:close() then return each end
  end
  return path
end

for _, name in ipairs({ "dofile", "loadfile" }) do
  local real = _G[name]
  _G[name] = function(path, ...)
    path = readable(path)
    report("loads", tostring(path))
    return real(path, ...)
  end
end

package.path = package.path .. ";" .. folder .. "/?.lua"
local real_require, real_lines = require, io.lines
function require(name)
  local file = gsub(tostring(name), "%.", "/")
  for pattern in package.path:gmatch("[^;]+") do
    if not package.loaded[name] then report("loads", (gsub(pattern, "%?", { ["?"] = file }))) end
  end
  -- Called from here, it would put this file's line in front of "module not found".
  local found, module = pcall(real_require, name)
  if not found then error(module, match(tostring(module), "^module '") and 2 or 0) end
  return module
end
function io.lines(path, ...) return real_lines(readable(path), ...) end

local function sink()
  local file = {}
  for _, name in ipairs({ "close", "flush", "seek", "setvbuf", "write" }) do
    file[name] = function() return file end
  end
  return file
end

function io.open(path, mode)
  if not match(mode or "r", "[wa+]") then return open(readable(path), mode or "r") end
  if not setup.stops_side_effects then return open(path, mode) end
  report("stopped", "writing " .. tostring(path))
  return sink()
end

function os.exit() error("it calls os.exit, which would end slurmctld", 2) end

-- The filter goes on as if each of these had succeeded and printed nothing.
if setup.stops_side_effects then
  local real_close, real_output = io.close, io.output
  function io.close(file) return type(file) == "table" or real_close(file) end
  function io.output(file)
    if type(file) == "string" then report("stopped", "writing " .. file) end
    return real_output()
  end
  function io.popen(command, mode)
    report("stopped", "running " .. tostring(command))
    return mode == "w" and sink() or open("/dev/null", "r")
  end
  function os.execute(command)
    if command then report("stopped", "running " .. tostring(command)) end
    if _VERSION == "Lua 5.1" then return command and 0 or 1 end
    return true, "exit", 0
  end
  for name, verb in next, { remove = "removing ", rename = "renaming ", tmpname = "making a file" } do
    os[name] = function(path)
      report("stopped", verb .. (path or ""))
      return path and true or "/tmp/lua_stopped"
    end
  end
end

-- The table `slurm`.

slurm = constants
slurm.jobs, slurm.reservations = {}, {}
for name, record in next, reservations do slurm.reservations[name] = opaque(record) end
function slurm.log() end
function slurm.error() end
function slurm.user_msg(text) report("says", tostring(text)) end
function slurm.log_user(...) report("says", format(...)) end
for level in ("error info verbose debug debug2 debug3 debug4"):gmatch("%S+") do
  slurm["log_" .. level] = function(...) format(...) end
end
function slurm.time_str2mins(text) return minutes_in(tostring(text)) end
if setup.has_qos_priority then
  function slurm.get_qos_priority(name) return priorities[tostring(name):lower()] end
end

-- job_desc.

local aliases = {
  gres = "tres_per_node",
  ntasks_per_gpu = "ntasks_per_tres",
  oversubscribe = "shared",
  pack_job_offset = "het_job_offset",
}

local function checked(kind, value)
  local taken = kind == "n" and tonumber(value) or
    kind == "s" and (type(value) == "string" or type(value) == "number") and tostring(value)
  if taken then return kind == "n" and floor(taken) + 0.0 or taken end
  local wanted = kind == "n" and "number" or "string"
  error(format("bad argument #3 to '__newindex' (%s expected, got %s)", wanted, type(value)), 3)
end

local function from_zero(record)
  local list = {}
  for index, value in next, record do list[tonumber(index)] = value end
  return next(list) and list or nil
end

local function job_desc_of(fields, environment, argv, spank_env, associations)
  fields.argv, fields.spank_job_env = from_zero(argv), from_zero(spank_env)
  fields.environment = opaque(environment, function(_, name, value)
    if not fields.script then return end
    environment[name] = checked("s", value)
    report("exports", tostring(name), environment[name])
  end)

  local function store(name, value)
    fields[name] = value
    local word = type(value) == "number" and format("n%.0f", value) or value and "s" .. value
    report("sets", name, word)
  end

  local function get(_, name)
    name = aliases[name] or name
    if name == "pn_min_memory" then
      local per_cpu = fields.min_mem_per_cpu
      return per_cpu and per_cpu + 2 ^ 63 or fields.min_mem_per_node or 2 ^ 64
    elseif name == "default_qos" or name == "assoc_qos" then
      local account = (fields.account or fields.default_account or ""):lower()
      local found = associations[account .. " " .. (fields.partition or "")] or associations[account]
      return found and found[name]
    end
    if fields[name] == nil then return blank_job[name] end
    return fields[name]
  end

  local function set(_, typed_name, value)
    local name = aliases[typed_name] or typed_name
    if not writable[name] then return end -- slurmctld only logs that.
    value = checked(writable[name], value)
    if name == "pn_min_memory" or match(name, "^min_mem_per_") then
      local is_per_cpu = name == "min_mem_per_cpu" or value >= 2 ^ 63
      local size = value < 2 ^ 64 and value % 2 ^ 63 or nil
      store("min_mem_per_cpu", is_per_cpu and size or nil)
      return store("min_mem_per_node", not is_per_cpu and size or nil)
    end
    if typed_name == "gres" then value = gsub(value, "[^,]+", setup.gres_prefix .. "%0") end
    store(name, value ~= "" and value or nil)
  end

  return opaque(get, set)
end

-- Running the filter.

local seen, last_line, lines_left = {}, 0, 0
-- `compare` builds on the jobs that reach a new line. A long loop is not followed to its end.
local function note_line(_, line)
  if line >= first_line then return end
  if not seen[line] then put("reaches", "", "", "") end
  seen[line], last_line, lines_left = true, line, lines_left - 1
  if lines_left == 0 then sethook() end
end

local function submit(user_id)
  local job_desc = job_desc_of(take_record(), take_record(), take_record(), take_record(), take_record())
  local part_list = {}
  for name, is_default in next, take_record() do
    local own = { name = name, flag_default = is_default, flags = is_default }
    part_list[name] = opaque(partitions[name] or setmetatable(own, { __index = usual_partition }))
  end
  lines_left = 2000
  sethook(note_line, "l")
  local ran, result = pcall(slurm_job_submit, job_desc, part_list, tonumber(user_id) + 0.0)
  sethook()
  if not ran then return put("fails", tostring(result), "", "") end
  local line = lines_left > 0 and format("%s:%d", match(setup.path, "[^/]*$"), last_line) or ""
  put("returns", format("%.0f", tonumber(result) or 0), "", line)
end

local chunk, problem = loadfile(setup.path)
if chunk then
  local ran, result = pcall(chunk)
  if not ran then
    problem = tostring(result)
  elseif type(slurm_job_submit) ~= "function" then
    problem = "it defines no slurm_job_submit"
  end
end
put(problem and "fails" or "returns", problem or "0", "", "")
for user_id in take do submit(user_id) end
