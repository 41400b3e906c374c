// One function for each parser. It takes any bytes, and aborts if a promise is broken.
#pragma once

#include <string>
#include <string_view>

namespace tenon::fuzz {

void npy(std::string_view input);
/// Both .npz and .safetensors, which Archive tells apart by content.
void archive(std::string_view input);
void subscripts(std::string_view input);
void expression(std::string_view input);
void configuration(std::string_view input);
void capabilities(std::string_view input);

/// A call of some function with extreme arguments, of which one may be the expression `inner`.
std::string random_call(std::string_view inner, unsigned seed);

}  // namespace tenon::fuzz
