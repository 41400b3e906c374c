// A whole kernel. The shared text reads its arguments as if they were global, so it is made the
// members of the one parameter. That stays in constant memory, and nothing writes to it.

namespace tenon {
PRELUDE
LIBRARY
struct Arguments {
OPERANDS
WORDS
BODY
};
}

extern "C" __global__ void __launch_bounds__(GROUP_SIZE)
NAME(const __grid_constant__ tenon::Arguments arguments) {
  const_cast<tenon::Arguments&>(arguments).run();
}
