// Linked into a program, this keeps Windows from changing the line ends in its input and output.
#include <fcntl.h>
#include <io.h>

#include <cstdio>

namespace {

[[maybe_unused]] const int input_mode = _setmode(_fileno(stdin), _O_BINARY);
[[maybe_unused]] const int output_mode = _setmode(_fileno(stdout), _O_BINARY);

}  // namespace
