// A rank's share of its machine.
#pragma once

#include <tenon/tensor.hpp>

#include "mpi/channel.hpp"

namespace tenon::mpi {

/// The threads that this rank should run. It is collective among the machine's ranks.
int share_of_cores(const Channel& channel);

/// Warns, once on each machine, if x's runtime takes cores or a GPU that `init` would leave to
/// other ranks. By now it is too late for `init`, whose runtime x would not mix with.
void warn_if_unshared(const Channel& channel, const Tensor& x);

}  // namespace tenon::mpi
