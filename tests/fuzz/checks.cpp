#include "checks.hpp"

#include <cstdlib>
#include <cwchar>
#include <cwctype>
#include <iostream>

namespace tenon::fuzz {

void require(bool holds, std::string_view promise, std::string_view detail) {
  if (!holds) {
    std::cerr << "broken promise: " << promise << '\n' << detail << '\n';
    std::abort();
  }
}

void require_text(std::string_view text, bool may_have_lines) {
  std::mbstate_t state{};
  for (std::string_view rest = text; !rest.empty();) {
    wchar_t character = 0;
    const std::size_t length = std::mbrtowc(&character, rest.data(), rest.size(), &state);
    require(length <= rest.size(), "text is UTF-8", text);
    require(std::iswcntrl(character) == 0 || (may_have_lines && character == '\n'),
            "text has no control character", text);
    rest.remove_prefix(length);
  }
}

}  // namespace tenon::fuzz
