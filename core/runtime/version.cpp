#include <boost/preprocessor/stringize.hpp>
#include <tenon/runtime.hpp>

const char* tenon::version() noexcept {
  return BOOST_PP_STRINGIZE(TENON_VERSION_MAJOR.TENON_VERSION_MINOR.TENON_VERSION_PATCH);
}
