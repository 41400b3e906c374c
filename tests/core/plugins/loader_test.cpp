#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

#include "core/plugins/folder.hpp"

using namespace tenon;
using Catch::Contains;
using test::PluginFolder;
namespace fs = std::filesystem;

namespace {

PluginInfo entry_of(const Runtime& runtime, const std::string& file_name) {
  for (const PluginInfo& plugin : runtime.plugins()) {
    if (fs::path(plugin.path).filename() == file_name) {
      return plugin;
    }
  }
  FAIL(file_name << " is not listed");
  return {};
}

void check_rejected(const Runtime& runtime, const std::string& file_name, const std::string& why) {
  CAPTURE(file_name);
  const PluginInfo plugin = entry_of(runtime, file_name);
  CHECK(plugin.status == PluginStatus::rejected);
  CHECK_THAT(plugin.reason, Contains(why));
}

void check_sample_serves(const Runtime& runtime) {
  const auto scope = use(runtime);
  const Tensor y = abs(from_vec(std::vector<double>{-1.5, 2}));
  CHECK(y.to_vec<double>() == std::vector<double>{1.5, 2});
  CHECK(y.backend_type() == "sample");
}

std::string contents(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

/// What starting a runtime logs at one level.
std::vector<std::string> start_and_listen(Config config, LogLevel wanted) {
  std::vector<std::string> messages;
  config.log = [&](LogLevel level, std::string_view text) {
    if (level == wanted) {
      messages.emplace_back(text);
    }
  };
  const Runtime runtime(config);
  return messages;
}

long trials(const Config& config) {
  return std::ranges::count_if(start_and_listen(config, LogLevel::debug), [](const auto& message) {
    return message.ends_with("in a child process");
  });
}

}  // namespace

TEST_CASE_METHOD(PluginFolder, "a table of this size, a shorter one and a longer one all work") {
  add(GENERATE("sample", "older", "newer"));
  const Runtime runtime(config());
  check_sample_serves(runtime);
  // `mean` lies past the end of the shorter table, where there is rubbish.
  const auto scope = use(runtime);
  CHECK(mean(arange(5.0)).to_vec<double>() == std::vector<double>{2});
}

TEST_CASE_METHOD(PluginFolder, "a file that is no whole library is rejected, probed or not") {
  const std::string good = contents(add("sample"));
  std::string foreign = good;
  foreign[18] = 22;  // ELF's e_machine: S/390.
  write("empty.so", "");
  write("text.so", "not a library\n");
  write("windows.dll", "MZ" + std::string(200, '\0'));
  write("foreign.so", foreign);
  const std::vector<std::size_t> lengths{10, 100, 4096, good.size() / 2, good.size() - 1};
  for (const std::size_t length : lengths) {
    write(std::to_string(length) + ".so", good.substr(0, length));
  }
  fs::create_symlink("gone", path() / "dangling.so");
  fs::create_directory(path() / "folder.so");
  REQUIRE(mkfifo((path() / "pipe.so").c_str(), S_IRWXU) == 0);

  const Runtime runtime(config(GENERATE("plugins: {probe: true}", "plugins: {probe: false}")));
  check_rejected(runtime, "empty.so", "the file is empty");
  check_rejected(runtime, "text.so", "not a shared library");
  check_rejected(runtime, "windows.dll", "not a shared library for this system");
  check_rejected(runtime, "foreign.so", "another architecture");
  for (const std::size_t length : lengths) {
    check_rejected(runtime, std::to_string(length) + ".so", "truncated");
  }
  check_rejected(runtime, "dangling.so", "a dangling link to gone");
  check_rejected(runtime, "folder.so", "not a regular file");
  check_rejected(runtime, "pipe.so", "not a regular file");
  check_sample_serves(runtime);
}

TEST_CASE_METHOD(PluginFolder, "a library without a sound table is rejected, probed or not") {
  const std::map<std::string, std::string> reasons{
      {"dependent", "it needs libfixture_absent.so"},
      {"no_entry", "does not export tenon_plugin_init"},
      {"refuses", "it refused this host"},
      {"next_major", "expected ABI 1.x, got 2.0"},
      {"too_short", "too short to hold a name"},
      {"huge", "expected struct_size to be sizeof(tenon_plugin)"},
      {"nameless", "expected backend_name"},
      {"path_as_name", "expected backend_name"},
      {"wild_table", "returned a wild pointer"},
      {"wild_params", "expected param_names"},
      {"wild_slot", "a slot is a wild pointer"},
      {"own_memory", "its own memory needs the slot empty"},
      {"odd_memory", "unknown kind of memory 5"},
      {"named_auto", "the name 'auto' is reserved"},
      {"named_reference", "the name 'reference' is reserved"},
  };
  add("sample");
  for (const auto& [variant, reason] : reasons) {
    add(variant);
  }
  const Runtime runtime(config(GENERATE("plugins: {probe: true}", "plugins: {probe: false}")));
  for (const auto& [variant, reason] : reasons) {
    check_rejected(runtime, variant + ".so", reason);
  }
  check_sample_serves(runtime);
}

TEST_CASE_METHOD(PluginFolder, "a crash, an exit or a hang while loading costs only that file") {
  for (const char* variant :
       {"crashes", "exits", "hangs", "exits_on_opening", "wild_capabilities", "sample"}) {
    add(variant);
  }
  const Runtime runtime(config());
  check_rejected(runtime, "crashes.so", "it crashed (Segmentation fault) while loading");
  check_rejected(runtime, "exits_on_opening.so", "exited with status 3 while loading");
  check_rejected(runtime, "wild_capabilities.so", "while loading");
  check_rejected(runtime, "exits.so", "it exited with status 0 while loading");
  check_rejected(runtime, "hangs.so", "it hung for 10 seconds while loading");
  check_sample_serves(runtime);
}

TEST_CASE_METHOD(PluginFolder, "the trial works in a program whose children are reaped for it") {
  add("crashes");
  add("sample");
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  const Runtime runtime(config());
  std::signal(SIGCHLD, before);
  check_rejected(runtime, "crashes.so", "crashed or exited while loading");
  check_sample_serves(runtime);
}

TEST_CASE_METHOD(PluginFolder, "of two plugins with one name the first wins, and is named") {
  const std::string winner = add("sample", "z.so");
  const PluginFolder later;
  later.add("sample", "a.so");
  Config settings = config();
  settings.plugin_paths = {path(), later.path(), path() / "."};
  const Runtime runtime(settings);
  CHECK(runtime.plugins().size() == 3);
  CHECK(entry_of(runtime, "z.so").status == PluginStatus::ready);
  check_rejected(runtime, "a.so", "duplicate name 'sample': " + winner);
}

TEST_CASE_METHOD(PluginFolder, "asking for a rejected plugin gives the reason") {
  add("sample");
  write("mine.so", "");
  write("toy.so", "");
  const Runtime runtime(config("backend: {mine: {own_param: 1}}\nrouting: {on_fallback: error}"));
  CHECK_ERROR(runtime.backend("Mine"), PluginError, "mine is unavailable: the file is empty");
  CHECK(runtime.backend("toy").backend_name() == "sample");
  const auto scope = use(runtime);
  CHECK_ERROR(abs(array({1.0})), FallbackError, "mine is unavailable: the file is empty");
}

TEST_CASE_METHOD(PluginFolder, "only successes are cached, and only while the file is the same") {
  const test::TemporaryFolder cache;
  const std::string good = add("sample");
  add("crashes");
  Config settings = config();
  CHECK(trials(settings) == 2);
  CHECK(trials(settings) == 2);  // There is no cache folder yet.

  settings.cache_dir = cache.path() / "new";
  CHECK(trials(settings) == 2);
  CHECK(trials(settings) == 1);
  CHECK(fs::status(settings.cache_dir).permissions() == fs::perms::owner_all);

  const auto later = fs::last_write_time(good) + std::chrono::seconds(5);
  fs::last_write_time(good, later);
  CHECK(trials(settings) == 2);
  std::ofstream(good, std::ios::app) << "longer";
  fs::last_write_time(good, later);
  CHECK(trials(settings) == 2);
  CHECK(trials(settings) == 1);
}

TEST_CASE_METHOD(PluginFolder, "a corrupt or unwritable cache only costs another trial") {
  const test::TemporaryFolder cache;
  add("sample");
  Config settings = config();
  settings.cache_dir = cache.path();
  CHECK(trials(settings) == 1);
  for (const fs::path& note : fs::directory_iterator(cache.path() / "probed")) {
    const std::string rubbish(fs::file_size(note), 'x');
    std::ofstream(note) << rubbish;
  }
  CHECK(trials(settings) == 1);
  CHECK(trials(settings) == 0);

  settings.cache_dir = cache.write("a file", "");
  CHECK(trials(settings) == 1);
  check_sample_serves(Runtime(settings));
}

TEST_CASE_METHOD(PluginFolder, "a configured folder that does not exist is a warning") {
  Config settings = config();
  settings.plugin_paths = {path() / "absent", "", write("a file", "")};
  const std::vector<std::string> warnings = start_and_listen(settings, LogLevel::warning);
  REQUIRE(warnings.size() == 3);
  CHECK_THAT(warnings[0], Contains("absent") && Contains("No such file"));
  CHECK_THAT(warnings[2], Contains("Not a directory"));
}

TEST_CASE_METHOD(PluginFolder, "files that are not named like libraries are passed over") {
  write("README.md", "");
  write("._sample.so", "");
  add("sample", "sample.so.old");
  const std::vector<PluginInfo> plugins = Runtime(config()).plugins();
  REQUIRE(plugins.size() == 1);
  CHECK(plugins[0].name == "reference");
}
