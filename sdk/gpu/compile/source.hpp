// The text of the kernel that a launch asks for, less what depends on the backend.
#pragma once

#include <string>

#include "gpu/compile/linker.hpp"
#include "gpu/launch.hpp"

namespace tenon::gpu {

/// A backend puts together: its prelude, `library`, its own declarations, `body`, and an entry
/// point that calls `run()`. It declares the uints `word0`, `word1`, ... of `Launch::words`, and
/// for each operand NAME, counting from the operand's start in its stored type:
///
///     Stored read_NAME(Index i);                     unless it is only written
///     void write_NAME(Index i, Stored bits);         unless it is only read
///
/// and where it has lanes, for an i that is a multiple of their number:
///
///     struct Lanes_NAME { Stored at[lanes]; };       or a type with narrower members
///     Lanes_NAME read_lanes_NAME(Index i);
///     void write_lanes_NAME(Index i, Lanes_NAME bits);
struct Source {
  Words globals;        ///< Index, GROUP_SIZE and the like, for the backend's own text.
  std::string library;  ///< Functions and shared arrays, which use no word and no operand.
  std::string body;
};

Source write_source(const Launch& launch, Language language);

}  // namespace tenon::gpu
