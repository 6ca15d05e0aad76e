-- Stands in for Slurm's job_submit/lua or cli_filter/lua plugin, in the process that
-- filter_process.cpp starts. It runs under Lua 5.1 to 5.4.
local take, put, minutes_in, option_as_read, first_line = ...

-- The filter may replace any global.
local error, ipairs, loadfile, next, pcall, setmetatable, tonumber, tostring, type =
  error, ipairs, loadfile, next, pcall, setmetatable, tonumber, tostring, type
local floor, format, gsub, match, sub = math.floor, string.format, string.gsub, string.match, string.sub
local concat, getenv, getinfo, sethook, open = table.concat, os.getenv, debug.getinfo, debug.sethook, io.open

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
    local frame = getinfo(level, "l")
    if frame and frame.currentline > 0 and frame.currentline < first_line then
      return format("%s:%d", match(getinfo(level, "S").source, "[^/@]*$"), frame.currentline)
    end
  end
  return ""
end

local function report(event, subject, value) put(event, subject, value or "", place()) end

-- As in slurmctld, pairs() finds nothing in such a record.
local function opaque(get, set) return setmetatable({}, { __index = get, __newindex = set }) end

-- Which lines run. `compare` builds on each job that is the first to go from one line to another, or
-- to read some field on a line, which shows how far a condition with `and` has got. It also builds
-- on the first accepted job to do so, since only there can a wrong bound show.

local functions, files, start = setmetatable({}, { __mode = "k" }), {}, { place = "", next = {} }
local last, lines_left, path_hash, unaccepted, entered

local function note_step(step, field)
  local path = last.next[step]
  if not path then
    path = { name = last.place .. " " .. (field or step.place) }
    last.next[step] = path
    put("takes", path.name, field or "", "")
  end
  if not path.is_accepted then unaccepted[path] = true end
end

local function note_function(running, line)
  local about = getinfo(running, "SL")
  local path = match(about.source, "^@(.*)") or ""
  files[path] = files[path] or {}
  local known = files[path][about.linedefined]
  if not known then
    known = { path = path, first = line }
    files[path][about.linedefined] = known
    put("calls", path, about.linedefined, "")
    for each in next, about.activelines do put("has", path, each, "") end
  end
  functions[running] = known
  return known
end

-- The function's last call has ended.
local function note_return(called)
  local line = entered[called]
  if line and not line.has_returned then put("leaves", called.path, line.number, "") end
  if line then line.has_returned = true end
end

local function note_line(_, number)
  if number >= first_line then return end
  local running = getinfo(2, "f").func
  local called = functions[running] or note_function(running, number)
  local line = called[number]
  if not line then
    line = { number = number, place = format("%s:%d", match(called.path, "[^/]*$"), number), next = {} }
    called[number] = line
    put("runs", called.path, number, "")
  end
  if number == called.first then note_return(called) end
  note_step(line)
  last, entered[called], lines_left = line, line, lines_left - 1
  path_hash = (path_hash * 8191 + number) % 2147483647
  if lines_left == 0 then sethook() end
end

-- A long loop is not followed to its end, and what comes after it counts as not reached.
local function followed(most_lines, ...)
  last, lines_left, path_hash, unaccepted, entered = start, most_lines, 0, {}, {}
  sethook(note_line, "l")
  local ran, result = pcall(...)
  sethook()
  if not ran then return put("fails", tostring(result), "", "") end
  result = tonumber(result) or 0
  for called in next, entered do note_return(called) end
  for path in next, result == 0 and unaccepted or {} do
    path.is_accepted = true
    put("takes", "accepted " .. path.name, "", "")
  end
  put("returns", format("%.0f", result), format("%d", path_hash), lines_left > 0 and last.place or "")
end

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
  -- Some filters add to the path for each job, so it can be long.
  for pattern in (package.loaded[name] and "" or package.path):gmatch("[^;]+") do
    report("loads", (gsub(pattern, "%?", { ["?"] = file })))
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

local function by_position(record)
  local list = {}
  for index, value in next, record do list[tonumber(index)] = value end
  return next(list) and list or nil
end

local function job_desc_of(fields, environment, argv, spank_env, associations)
  fields.argv, fields.spank_job_env = by_position(argv), by_position(spank_env)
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
    note_step(tostring(name), tostring(name))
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

-- job_rec, which has only some of the fields of the job's description.

local in_job_rec = {}
for name in ([[account admin_comment alloc_node batch_features burst_buffer comment container
  cpus_per_tres features group_id job_id job_state licenses max_cpus max_nodes mem_per_tres min_cpus
  min_mem_per_cpu min_mem_per_node min_nodes name nice partition pn_min_cpus pn_min_memory priority
  qos script std_err std_in std_out time_limit time_min tres_per_job tres_per_node tres_per_socket
  tres_per_task user_id wckey work_dir]]):gmatch("%S+") do
  in_job_rec[name] = name
end
in_job_rec.gres, in_job_rec.resv_name = "tres_per_node", "reservation"

local function job_rec_of(queued)
  local description = job_desc_of(queued, {}, {}, {}, {})
  return opaque(function(_, name) return in_job_rec[name] and description[in_job_rec[name]] end, function() end)
end

-- A cli_filter's `options`, and what else only it has.

local function as_json(record)
  local function quoted(text)
    return '"' .. gsub(text, '[%c"\\]', function(letter) return format("\\u%04x", letter:byte()) end) .. '"'
  end
  local members, is_list = {}, next(record) == nil or record[1] ~= nil
  for name, value in next, record do
    local text = type(value) == "table" and as_json(value) or quoted(value)
    members[is_list and name or #members + 1] = is_list and text or quoted(name) .. ":" .. text
  end
  return format(is_list and "[%s]" or "{%s}", concat(members, ","))
end

-- Slurm keeps one value for each pair.
local kept_as = { oversubscribe = "exclusive", ["no-requeue"] = "requeue", ["ntasks-per-tres"] = "ntasks-per-gpu" }

local function run_cli_filter(chunk, typed, environment, argv)
  local command, given, stored = typed.type, {}, {}
  local function give(name, text)
    given[kept_as[name] or name] = kept_as[name] and text == "" and name or text
  end
  local options = opaque(function(_, name)
    note_step(name, name)
    if name == "type" then return command end
    if name == "argv" then return by_position(argv) or {} end
    if name == "spank" or name == "spank_job_env" then return {} end
    if name == "chdir" and command ~= "salloc" then return given.chdir or environment.PWD end
    name = kept_as[name] or name
    return option_as_read(command, name, given[name])
  end, function(_, name, value)
    give(name, checked("s", value))
    report("sets", name, "s" .. value)
  end)
  function os.getenv(name) return environment[name] or not match(name, "^SLURM_") and getenv(name) or nil end
  function slurm.json_env() return as_json(environment) end
  function slurm.json_cli_options()
    local all = { argv = options.argv }
    for name in next, given do all[name] = name ~= "uid" and options[name] or nil end
    return as_json(all)
  end
  function slurm.cli_store(key, text) stored[key] = checked("s", text) end
  function slurm.cli_retrieve(key) return stored[key] end
  slurm.log_error, slurm.log_info = slurm.log_user, function(...) format(...) end

  chunk() -- Each command loads the file afresh.
  local result = slurm_cli_setup_defaults and tonumber((slurm_cli_setup_defaults(options))) or 0
  if result ~= 0 then return result end
  for name, text in next, typed do
    if name ~= "type" then give(name, text) end
  end
  put("defaults", "", "", "")
  result = tonumber((slurm_cli_pre_submit(options, 0.0))) or 0
  if result == 0 and slurm_cli_post_submit then slurm_cli_post_submit(0.0, 1.0, constants.NO_VAL) end
  return result
end

-- Running the filter.

local chunk, problem = loadfile(setup.path)
followed(200000, function()
  if not chunk then error(problem, 0) end
  chunk()
  local wanted = slurm_job_submit and { "slurm_job_submit", "slurm_job_modify" } or { "slurm_cli_pre_submit" }
  if type(_G[wanted[1]]) ~= "function" then
    error("it defines no slurm_job_submit and no slurm_cli_pre_submit", 0)
  end
  for _, name in ipairs(wanted) do
    if _G[name] then put("defines", name, "", "") end
  end
end)

for user_id in take do
  local fields, environment, argv, spank_env, associations, usable, queued =
    take_record(), take_record(), take_record(), take_record(), take_record(), take_record(), take_record()
  local part_list, uid, most_lines = {}, tonumber(user_id) + 0.0, 5000
  for name, is_default in next, usable do
    local own = { name = name, flag_default = is_default, flags = is_default }
    part_list[name] = opaque(partitions[name] or setmetatable(own, { __index = usual_partition }))
  end
  if not slurm_job_submit then
    followed(most_lines, run_cli_filter, chunk, fields, environment, argv)
  else
    local job_desc = job_desc_of(fields, environment, argv, spank_env, associations)
    if next(queued) then
      followed(most_lines, slurm_job_modify, job_desc, job_rec_of(queued), part_list, uid)
    else
      followed(most_lines, slurm_job_submit, job_desc, part_list, uid)
    end
  end
end
