// Slurm's SPANK header, after the headers that it needs and does not include.
#pragma once

#include <sys/types.h>

#include <cstdint>

extern "C" {
#include <slurm/spank.h>
}
