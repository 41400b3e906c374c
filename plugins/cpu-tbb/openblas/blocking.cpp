// The linker sends LAPACK's questions about block sizes here. By itself it factors up to 128
// columns one at a time, however long they are, which leaves nothing to the quick gemm.
#include <algorithm>
#include <cstdint>
#include <string_view>

namespace {

/// Whether a routine such as DGEQRF makes or expands the reflectors of QR or LQ.
bool is_householder(std::string_view routine) {
  const std::string_view job = routine.substr(std::min<std::size_t>(routine.size(), 1), 5);
  return job == "GEQRF" || job == "ORGQR" || job == "UNGQR" || job == "GELQF" || job == "ORGLQ" ||
         job == "UNGLQ";
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): the linker's names
extern "C" {
using Ilaenv = int(const int* question, const char* routine, const char* options, const int* m,
                   const int* n, const int* third, const int* fourth, std::size_t routine_length,
                   std::size_t options_length);
Ilaenv __real_ilaenv_;

int __wrap_ilaenv_(const int* question, const char* routine, const char* options, const int* m,
                   const int* n, const int* third, const int* fourth, std::size_t routine_length,
                   std::size_t options_length) {
  constexpr int block_size = 1;
  constexpr int unblocked_size = 3;
  if ((*question == block_size || *question == unblocked_size) &&
      is_householder({routine, routine_length}) && std::int64_t{*m} * *n >= 1 << 12) {
    const int least = std::min(*m, *n);
    return least > 256 ? 32 : (least > 48 ? 16 : 8);
  }
  return __real_ilaenv_(question, routine, options, m, n, third, fourth, routine_length,
                        options_length);
}
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
