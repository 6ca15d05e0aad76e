// Turns a job in the queue back into the options that would ask for it.
#pragma once

#include "spank/job_desc/decode.hpp"

namespace spolicy {

// `description` is that of QueuedJob.
Component options_of_queued_job(const SlurmRecord& job_rec, const JobMessage* description,
                                const ControllerVisibility& visibility, Release release,
                                UncertainFields& uncertain);

// Gives the job this minimum and maximum node count. A record has 0 for no maximum.
void set_node_counts(Component& component, Count least, Count most);

// The most nodes that the user has asked for, or 0.
Count max_nodes_of_queued_job(const SlurmRecord& job_rec, const JobMessage* description);

}  // namespace spolicy
