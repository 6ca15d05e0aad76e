// How a request's tasks lie on its nodes, as Slurm derives it from the options alone.
#pragma once

#include <vector>

#include "spank/policy/request/demand.hpp"

namespace spolicy {

struct Request;

struct Layout {
  Count nodes = 1;  // The fewest, or the end of a typed range.
  // The most nodes that the scheduler may spread the job over, which gives the least on each.
  Count spread = 1;
  Count tasks = 1;
  Count tasks_per_node = 1;
  Count sockets_per_node = 1;
  std::vector<Demand> gpus;  // With those that --ntasks-per-gpu implies.
};

const Layout& lay_out(const Request& request);
Count in_job(const Demand& demand, const Layout& layout);
Count on_each_node(const std::vector<Demand>& demands, const Layout& layout);

}  // namespace spolicy
