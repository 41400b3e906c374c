#include "core/config/surroundings.hpp"

using namespace tenon;
using Catch::Contains;
using Params = std::map<std::string, std::string>;
using Texts = std::vector<std::string>;

namespace {

std::string utf16(const std::string& ascii, bool big_endian) {
  std::string text = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : ascii) {
    text += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  }
  return text;
}

}  // namespace

TEST_CASE("every key reaches its field") {
  const Config config = Config::parse(R"(
plugins:
  paths: [/opt/a, /opt/b]
  probe: no
  backend:
    name: mine
    params: {threads: 2, tiles: [1, "2", {x: true}]}
routing:
  preferred_backend: cuda
  fallback_backends: reference
  on_fallback: Error
  small_tensor_threshold: 5
  large_tensor_threshold: 6
  operations: {fft: cuda}
  fusion: false
)");
  CHECK(config.plugin_paths == Texts{"/opt/a", "/opt/b"});
  CHECK_FALSE(config.probe);
  CHECK(config.backend == "mine");
  CHECK(config.params == Params{{"threads", "2"}, {"tiles", R"([1, "2", {"x": true}])"}});
  CHECK(config.preferred_backend == "cuda");
  CHECK(config.fallback_backends == Texts{"reference"});
  CHECK(config.on_fallback == FallbackPolicy::error);
  CHECK(config.small_tensor_threshold == 5);
  CHECK(config.large_tensor_threshold == 6);
  CHECK(config.operations == Params{{"fft", "cuda"}});
  CHECK_FALSE(config.fusion);
  CHECK(test::setting(config, "routing.operations.fft").origin == "text:14");
}

TEST_CASE("a file reads the same however an editor saved it") {
  const std::string plain = "# note\nrouting:\n  small_tensor_threshold: 2500\n";
  const Texts forms{
      "\xef\xbb\xbf" + plain,
      "# note\r\nrouting:\r\n  small_tensor_threshold: 2500\r\n",
      "# note\rrouting:\r  small_tensor_threshold: 2500\r",
      "# caf\xe9\nrouting:  # why\n  small_tensor_threshold: '2500'  # so",
      "---\nrouting:\n  small_tensor_threshold: \"2500\"\n...\n",
      "\nrouting:\n  small_tensor_threshold: 2_500\n---\n",
      "\nrouting:\n  small_tensor_threshold: 2.5e3\n",
      "{\n\"routing\": {\n\"small_tensor_threshold\": 2500}}",
      utf16(plain, false),
      utf16(plain, true),
  };
  for (const std::string& text : forms) {
    CAPTURE(text);
    const Setting found = test::setting(Config::parse(text), "routing.small_tensor_threshold");
    CHECK(found.value == "2500");
    CHECK(found.origin == "text:3");
  }
}

TEST_CASE("an empty file, section or value leaves the defaults") {
  for (const char* text : {"", "\xef\xbb\xbf", "# nothing\n", "---\n", "plugins:\nrouting:\n",
                           "routing:\n  fusion:\n  operations:\nbackend: null\n"}) {
    for (const Setting& setting : Config::parse(text).settings()) {
      CHECK(setting.origin == "default");
    }
  }
}

TEST_CASE("aliases and merge keys are expanded") {
  const Config config = Config::parse(R"(
shared: &shared {threads: 2, device: cpu}
backend: {numpy: {<<: *shared, threads: 3}}
)");
  CHECK(config.params == Params{{"threads", "3"}, {"device", "cpu"}});
}

TEST_CASE("QPhase's forms of backend work at the top and under plugins") {
  const std::string form = GENERATE("backend: {torch: {device: cpu, threads: null}}",
                                    "backend: {name: torch, params: {device: cpu}}",
                                    "backend: {name: torch, device: cpu}");
  for (const std::string& text : {form, "plugins: {" + form + "}"}) {
    CHECK(Config::parse(text).backend == "torch");
    CHECK(Config::parse(text).params == Params{{"device", "cpu"}});
  }
  CHECK(Config::parse("backend: numba").backend == "numba");
  CHECK(Config::parse("plugins:\n  backend:\n    numba:\n").backend == "numba");
}

TEST_CASE("a file that lists several backends, as QPhase generates it, chooses none") {
  const std::string generated = R"(
backend:
  numpy: {device: null, float_dtype: float64, optimize_einsum: true}
  numba: {device: null, float_dtype: float64, enable_cache: true, fast_math: true}
)";
  CHECK(Config::parse(generated).backend == "auto");
  CHECK(Config::parse(generated).warnings.empty());
  const Config edited = Config::parse(generated + "  torch: {device: cuda}\n");
  CHECK(edited.params.empty());
  CHECK_THAT(edited.warnings.at(0), Contains("text:5: the params of 'torch' are ignored"));
}

TEST_CASE("other programs' sections are ignored") {
  const Config config = Config::parse(R"(
name: job
params: {a: 1, a: 2}
paths: {output_dir: runs}
routine: {steps: 3}
fusion: {reactor: on}
plugins:
  integrator: {euler_maruyama: {}}
  model: kerr
  probe: false
)");
  CHECK_FALSE(config.probe);
  CHECK(config.fusion);
  CHECK(config.warnings.empty());
}

TEST_CASE("a wrong key or value is an error with its line and the nearest spelling") {
  const Params cases{
      {"routing:\n  fusion: true\n  on_falback: warn", "text:3: routing: unknown key"},
      {"routing: {on_falback: warn}", "did you mean 'on_fallback'?"},
      {"routing:\n  on_fallback: wran", "text:2: routing.on_fallback: expected allow, warn or"},
      {"routing: {on_fallback: wran}", "got 'wran'; did you mean 'warn'?"},
      {"routing: {fusion: flase}", "did you mean 'false'?"},
      {"routing: {fusion: [true]}", "expected one value, got a list"},
      {"routing: {fallback_backends: {a: b}}", "expected a list, got a mapping"},
      {"routing: {small_tensor_threshold: -1}", "a whole number from 0 up, got '-1'"},
      {"routing: {small_tensor_threshold: 1.5}", "got '1.5'"},
      {"routing: {small_tensor_threshold: 10.000}", "got '10.000'"},
      {"routing: {small_tensor_threshold: '10,000'}", "got '10,000'"},
      {"routing: {small_tensor_threshold: 99999999999999999999}", "a whole number"},
      {"routing: off", "routing: expected lines of `key: value`, got 'off'"},
      {"routng: {fusion: false}", "did you mean 'routing'?"},
      {"Plugins: {probe: false}", "did you mean 'plugins'?"},
      {"backnd: cuda", "did you mean 'backend'?"},
      {"plugins: {path: [a]}", "did you mean 'paths'?"},
      {"backend: {nmae: cuda}", "did you mean 'name'?"},
      {"backend: {name: cuda, parms: {}}", "did you mean 'params'?"},
      {"backend: {params: {threads: 0}}", "params.threads: expected a whole number from 1 to"},
      {"backend: {params: {memory_limit: 4 gigs}}", "expected a size such as 4GiB"},
      {"backend: {params: {memory_limit: -4GiB}}", "expected a size such as 4GiB"},
      {"backend: {params: {device: 'cuda:x'}}", "as in cuda:0, got 'cuda:x'"},
      {"routing:\nfusion: false", "text:2: 'fusion' belongs under routing"},
      {"plugins:\n  backend:\n  name: cuda", "'name' belongs under plugins.backend"},
      {"routing:\n\u00a0\u00a0fusion: false", "no-break spaces"},
      {"routing.fusion: false", "nest the keys"},
      {"routing:\n  fusion: true\n  fusion: false", "text:3: duplicate key 'fusion', first given"},
      {"routing: {}\nrouting: {}", "duplicate key 'routing', first given on line 1"},
      {"backend: a\nplugins: {backend: b}", "text:2: backend is given both"},
      {"- a list", "the top level: expected lines of `key: value`, got a list"},
      {"a: 1\nb: [2\nc: 3", "invalid YAML"},
      {"a: 1\n---\nb: 2", "text:3: invalid YAML: expected one document"},
      {"routing:\n\tfusion: false\n", "line 2 is indented with a tab"},
      {"routing:\n  fusion:\u00a0false\n  on_fallback: warn", "line 2 has a no-break space"},
      {"title: \"open\nrouting:\n  fusion: false\n", "a quote is never closed"},
      {"```yaml\nbackend: cpu\n```\n", "remove the Markdown fence"},
      {",", "a stray character"},
  };
  for (const auto& wrong : cases) {
    CAPTURE(wrong.first);
    CHECK_ERROR(Config::parse(wrong.first), ConfigError, wrong.second);
  }
}

TEST_CASE("size, depth and alias expansion are bounded") {
  CHECK(Config::parse(std::string(1 << 20, '#')).fusion);
  CHECK_ERROR(Config::parse(std::string((1 << 20) + 1, '#')), ConfigError, "at most 1 MiB");
  CHECK_ERROR(Config::parse(std::string(5000, '[') + std::string(5000, ']')), ConfigError,
              "nested more than 64 deep");
  CHECK_ERROR(Config::parse("a: &a [*a]"), ConfigError, "a value that contains it");

  std::string doubling = "a0: &a0 [x]\n";
  for (int level = 1; level < 40; ++level) {
    const std::string name = std::to_string(level);
    const std::string below = std::to_string(level - 1);
    doubling.append("a").append(name).append(": &a").append(name);
    doubling.append(" [*a").append(below).append(", *a").append(below).append("]\n");
  }
  CHECK_ERROR(Config::parse(doubling), ConfigError, "aliases expanded");
}
