-- Notes how long the contender takes for each request, and keeps no job. It follows contenders.lua.

function contenders.heap()
  collectgarbage()
  package.loadlib(folder .. "/note_heap.so", "note_heap")()
end

function slurm_job_submit(job_desc, part_list, uid)
  local contender = contenders[job_desc.comment]
  local started = os.clock()
  local verdict = contender(job_desc, part_list, uid)
  local seconds = os.clock() - started
  local samples = io.open(folder .. "/samples", "a")
  samples:write(verdict == slurm.SUCCESS and "accepted " or "refused ", seconds, "\n")
  samples:close()
  return slurm.ESLURM_ACCESS_DENIED
end
