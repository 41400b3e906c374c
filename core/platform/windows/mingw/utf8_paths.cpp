// GCC 12.2's std::filesystem::path gives its text as UTF-8, but takes a std::string byte by byte,
// through this function of the C++ library's. Defined here, it reads UTF-8 in Tenon's own binaries,
// so that no conversion to a path can be forgotten.
#include <windows.h>

#include <locale>

std::codecvt_base::result std::codecvt<wchar_t, char, std::mbstate_t>::do_in(
    std::mbstate_t& /*state*/, const char* from, const char* from_end, const char*& from_next,
    wchar_t* to, wchar_t* to_end, wchar_t*& to_next) const {
  from_next = from;
  to_next = to;
  if (from == from_end) {
    return ok;
  }
  if (to_end - to < from_end - from) {
    return partial;
  }
  const auto bytes = static_cast<int>(from_end - from);
  const int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, from, bytes, to, bytes);
  if (length == 0) {
    return error;
  }
  from_next = from_end;
  to_next = to + length;
  return ok;
}
