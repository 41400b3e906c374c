#include "core/config/surroundings.hpp"

using namespace tenon;
using Catch::Contains;
using test::setting;
using test::Surroundings;
using Texts = std::vector<std::string>;

namespace {

std::string threshold(int size) {
  return "routing:\n  small_tensor_threshold: " + std::to_string(size) + "\n";
}

}  // namespace

TEST_CASE_METHOD(Surroundings, "the file is the argument, TENON_CONFIG, here, the user's, ours") {
  CHECK(std::filesystem::equivalent(Config::load().file, TENON_BUILD_DIR "/lib/tenon/global.yaml"));
  write("home/.config/tenon/global.yaml", threshold(1) + "  fusion: false\n");
  CHECK(Config::load().small_tensor_threshold == 1);
  write("work/global.yaml", threshold(2));
  CHECK(Config::load().small_tensor_threshold == 2);
  CHECK(Config::load().fusion);  // Files are not merged.
  set("TENON_CONFIG", write("named.yaml", threshold(3)));
  CHECK(Config::load().small_tensor_threshold == 3);
  CHECK(Config::load(write("argument.yaml", threshold(4))).small_tensor_threshold == 4);
}

TEST_CASE_METHOD(Surroundings, "the user's folders follow the XDG variables") {
  CHECK(Config::load().cache_dir == at("home/.cache/tenon"));
  set("XDG_CACHE_HOME", "relative");
  CHECK(Config::load().cache_dir == at("home/.cache/tenon"));
  set("XDG_CACHE_HOME", at("caches"));
  CHECK(Config::load().cache_dir == at("caches/tenon"));
  set("TENON_CACHE_DIR", "mine");
  CHECK(Config::load().cache_dir == at("work/mine"));

  write("configs/tenon/global.yaml", threshold(7));
  set("XDG_CONFIG_HOME", at("configs"));
  CHECK(Config::load().small_tensor_threshold == 7);
}

TEST_CASE_METHOD(Surroundings, "without a home nothing is cached") {
  set("HOME", "");
  CHECK(Config::load().cache_dir.empty());
}

TEST_CASE_METHOD(Surroundings, "a named file that cannot be read is an error") {
  CHECK_ERROR(Config::load("absent.yaml"), ConfigError, "'absent.yaml': No such file");
  CHECK_ERROR(Config::load(at("work")), ConfigError, "Is a directory");
  set("TENON_CONFIG", "absent.yaml");
  CHECK_ERROR(Config::load(), ConfigError, "which TENON_CONFIG names");
}

TEST_CASE_METHOD(Surroundings, "code outranks the environment, which outranks the file") {
  const std::string key = "routing.small_tensor_threshold";
  const std::string file = write("work/global.yaml", threshold(1));
  CHECK(setting(Config::load(), key).origin == file + ":2");
  CHECK(setting(Config::load(), "routing.fusion").origin == "default");

  set("SMALL_TENSOR_THRESHOLD", "2");
  Config config = Config::load();
  CHECK(setting(config, key).value == "2");
  CHECK(setting(config, key).origin == "environment SMALL_TENSOR_THRESHOLD");

  config.set(key, "3", "flag");
  CHECK(config.small_tensor_threshold == 3);
  CHECK(setting(config, key).origin == "flag");

  config.small_tensor_threshold = 4;
  config.fusion = false;
  CHECK(setting(config, key).origin == "code");
  CHECK(setting(config, "routing.fusion").origin == "code");
}

TEST_CASE_METHOD(Surroundings, "TENSOR_BACKEND selects auto with a preferred backend") {
  write("work/global.yaml", "backend: reference\n");
  set("TENSOR_BACKEND", "");
  CHECK(Config::load().backend == "reference");
  set("TENSOR_BACKEND", "cuda");
  CHECK(Config::load().backend == "auto");
  CHECK(Config::load().preferred_backend == "cuda");
  CHECK(Config::parse("").preferred_backend == "auto");
}

TEST_CASE_METHOD(Surroundings, "a wrong variable is named in the error") {
  set("TENSOR_BACKEND", "cdua");
  CHECK_ERROR(Runtime(), ConfigError, "environment TENSOR_BACKEND");
  set("SMALL_TENSOR_THRESHOLD", "many");
  CHECK_ERROR(Config::load(), ConfigError, "environment SMALL_TENSOR_THRESHOLD");
}

TEST_CASE_METHOD(Surroundings, "plugin folders are relative to their file, after the variable's") {
  const std::string file = write("etc/a.yaml", "plugins: {paths: [near, ../up, ~/mine]}");
  CHECK(Config::load(file).plugin_paths == Texts{at("etc/near"), at("up"), at("home/mine")});
  set("TENON_PLUGIN_PATH", ":" + at("first") + "::second:");
  CHECK(Config::load(file).plugin_paths ==
        Texts{at("first"), at("work/second"), at("etc/near"), at("up"), at("home/mine")});
}

TEST_CASE_METHOD(Surroundings, "a file merely found in the working directory adds no folder") {
  const std::string file = write("work/global.yaml", "plugins:\n  paths: [.]\n" + threshold(5));
  Config config = Config::load();
  CHECK(config.plugin_paths.empty());
  CHECK(config.small_tensor_threshold == 5);

  std::string logged;
  config.log = [&](LogLevel level, std::string_view text) {
    logged += level == LogLevel::warning ? text : "";
  };
  const Runtime runtime(config);
  CHECK_THAT(logged, Contains(file + ":2: plugins.paths is ignored") && Contains("TENON_CONFIG"));

  set("TENON_CONFIG", "global.yaml");
  CHECK(Config::load().plugin_paths.size() == 1);
  CHECK(Config::load().warnings.empty());
}

TEST_CASE_METHOD(Surroundings, "the user's own file is trusted from inside its folder") {
  write("home/.config/tenon/global.yaml", "plugins: {paths: [mine]}");
  std::filesystem::current_path(at("home/.config/tenon"));
  CHECK(Config::load().plugin_paths == Texts{at("home/.config/tenon/mine")});
}

TEST_CASE_METHOD(Surroundings, "a copy of the shipped file draws no warning") {
  std::filesystem::copy_file(TENON_SOURCE_DIR "/config/global.yaml", "global.yaml");
  CHECK(Config::load().warnings.empty());
}

TEST_CASE("the shipped file gives every key, at its default") {
  const Surroundings surroundings;
  const Config shipped = Config::load(TENON_SOURCE_DIR "/config/global.yaml");
  for (const Setting& by_default : Config{}.settings()) {
    if (by_default.key.find('.') != std::string::npos) {
      CAPTURE(by_default.key);
      const Setting given = setting(shipped, by_default.key);
      CHECK(given.value == by_default.value);
      CHECK((given.value == "{}" || given.origin.starts_with(shipped.file)));
    }
  }
}

TEST_CASE("set takes keys as the file spells them, and changes nothing if it fails") {
  Config config;
  config.set("plugins.backend.params.threads", "3");
  config.set("plugins.backend.params", "{isa: sse4}");
  config.set("routing.operations.fft", "reference");
  config.set("backend", "cuda:1");
  CHECK(config.params.size() == 2);
  CHECK(config.operations.at("fft") == "reference");
  CHECK(config.backend == "cuda:1");
  config.set("plugins.backend.params.isa", "null");
  CHECK(config.params.count("isa") == 0);

  CHECK_ERROR(config.set("routing", "{fusion: false, on_fallback: x}"), ConfigError, "got 'x'");
  CHECK(config.fusion);
  CHECK_ERROR(config.set("engine.steps", "1", "flag"), ConfigError, "flag: the top level: unknown");
  CHECK_ERROR(config.set("routing.fusion", ""), ConfigError, "got nothing");
}
