// Errors about files. Inner code throws the cause alone, and the names are added on the way out.
#pragma once

#include <new>
#include <string>
#include <string_view>
#include <system_error>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace tenon::core {

/// Runs `body`, and puts `subject` before the cause of any failure.
template <class Body>
auto naming(std::string_view subject, const Body& body) {
  try {
    return body();
  } catch (const IoError& error) {
    fail<IoError>("{}: {}", subject, error.what());
  } catch (const std::system_error& error) {
    fail<IoError>("{}: {}", subject, error.code().message());
  } catch (const OutOfMemoryError& error) {
    fail<OutOfMemoryError>("{}: {}", subject, error.what());
  } catch (const std::bad_alloc&) {
    fail<OutOfMemoryError>("{}: the host is out of memory", subject);
  }
}

template <class Body>
auto naming_tensor(std::string_view name, const Body& body) {
  return naming("tensor " + in_quotes(name), body);
}

template <class Body>
auto naming_file(std::string_view function, const std::string& path, const Body& body) {
  if (path.empty() || path.find('\0') != std::string::npos) {
    fail<IoError>("{}: expected a file name without NUL bytes, and not empty", function);
  }
  return naming(fmt::format("{}: '{}'", function, printable(path)), body);
}

}  // namespace tenon::core
