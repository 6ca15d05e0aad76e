// Slurm's SPANK header, which needs these before it.
#pragma once

#include <sys/types.h>

#include <cstdint>

extern "C" {
#include <slurm/spank.h>
}
