// The way in: one call at a time, counted, and perhaps made to fail.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>

#include "driver/state.hpp"

namespace cuda_double {
namespace {

struct Entry {
  long calls = 0;
  int status = 0;
  int failures = 0;
};

struct Log {
  std::recursive_mutex mutex;
  std::map<std::string, Entry, std::less<>> entries;
  const char* running = "";
};

/// Never destroyed, like all of the double's state: a program may call in while it exits.
Log& log() {
  static Log& instance = *new Log;
  return instance;
}

Entry& entry(std::string_view name) {
  if (const auto found = log().entries.find(name); found != log().entries.end()) {
    return found->second;
  }
  Entry& made = log().entries[std::string(name)];
  const char* wanted = std::getenv("CUDA_DOUBLE_FAIL");
  if (wanted != nullptr && std::string_view(wanted).starts_with(std::string(name) + ':')) {
    made = {.status = std::atoi(wanted + name.size() + 1), .failures = -1};
  }
  return made;
}

}  // namespace

void require(bool is_kept, const char* rule) {
  if (!is_kept) {
    std::fprintf(stderr, "CUDA test double, in %s: expected that %s\n", log().running, rule);
    std::abort();
  }
}

int injected(const char* name) {
  Entry& own = entry(name);
  ++own.calls;
  if (own.failures == 0) {
    return 0;
  }
  own.failures -= own.failures > 0 ? 1 : 0;
  return own.status;
}

int call(const char* name, const std::function<int()>& body) {
  const std::scoped_lock lock(log().mutex);
  log().running = name;
  const int status = injected(name);
  return status != 0 ? status : body();
}

CUresult& lost() {
  static CUresult error = CUDA_SUCCESS;
  return error;
}

long setting(const char* name, long usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atol(text) : usual;
}

}  // namespace cuda_double

using namespace cuda_double;

void cuda_double_fail(const char* name, int status, int times) {
  const std::scoped_lock lock(log().mutex);
  entry(name).status = status;
  entry(name).failures = times;
}

long cuda_double_calls(const char* name) {
  const std::scoped_lock lock(log().mutex);
  return entry(name).calls;
}
