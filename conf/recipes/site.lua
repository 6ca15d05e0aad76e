-- The site's own functions, for 50-site-lua.toml. They read the job through `job`.

-- Whether a job on several nodes leaves a part of each unused.
function wastes_nodes()
  local node = job.partition_info.cpus_per_node
  return node ~= nil and job.nodes > 1 and job.cpus_per_node * 2 <= node
end
