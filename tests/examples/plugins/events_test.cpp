// The event slots of `queued`, which the host does not call, through its table.
#include <dlfcn.h>

#include <future>

#include "examples.hpp"

namespace {

/// An opened device that calls `on_kernel`, on its own thread, as each kernel starts.
class Opened {
 public:
  Opened(const tenon_plugin& table, std::function<void()> on_kernel)
      : table_(table), on_kernel_(std::move(on_kernel)) {
    args_.host = this;
    args_.param = [](void* /*host*/, const char* /*name*/) -> const char* { return nullptr; };
    args_.log = [](void* host, int32_t /*level*/, const char* /*message*/) {
      static_cast<Opened*>(host)->on_kernel_();
    };
    REQUIRE(table.open(&args_, &device, &error) == TENON_OK);
  }
  ~Opened() { table_.close(device); }
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;

  /// A product of matrices with one element.
  void queue_kernel() {
    const std::array<std::int64_t, 2> ones{1, 1};
    tenon_view view{sizeof view, TENON_FLOAT64, 2, nullptr, 0, ones.data(), ones.data()};
    CHECK(table_.empty(device, sizeof(double), &view.buffer, &error) == TENON_OK);
    const std::array views{&std::as_const(view), &std::as_const(view)};
    const tenon_call call{sizeof call, TENON_SLOT_MATMUL, 0, 2, 1, views.data(), views.data()};
    CHECK(table_.matmul(device, &call, &error) == TENON_OK);
    table_.release(device, view.buffer, sizeof(double));
  }

  void* device = nullptr;
  tenon_error error{sizeof error};

 private:
  const tenon_plugin& table_;
  std::function<void()> on_kernel_;
  tenon_open_args args_{.struct_size = sizeof args_, .threads = 1};
};

}  // namespace

TEST_CASE("an event holds another device's work back, and may be released before it is reached") {
  void* library =
      dlopen((std::string(tenon::test::example_folder) + "/queued.so").c_str(), RTLD_NOW);
  REQUIRE(library != nullptr);
  const auto init =
      reinterpret_cast<decltype(&tenon_plugin_init)>(dlsym(library, "tenon_plugin_init"));
  const tenon_plugin& table = *init(TENON_ABI_VERSION);

  std::promise<void> gate;
  std::promise<void> second_started;
  const std::future<void> started = second_started.get_future();
  Opened first(table, [opened = gate.get_future().share()] { opened.wait(); });
  Opened second(table, [&] { second_started.set_value(); });

  void* event = nullptr;
  first.queue_kernel();
  CHECK(table.record_event(first.device, &event, &first.error) == TENON_OK);
  CHECK(table.wait_event(second.device, event, &second.error) == TENON_OK);
  table.release_event(first.device, event);
  second.queue_kernel();
  // However slow the machine is, a queue that is held back passes this.
  CHECK(started.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);

  gate.set_value();
  CHECK(table.synchronize(second.device, &second.error) == TENON_OK);
  CHECK(started.wait_for(std::chrono::seconds(0)) == std::future_status::ready);
}
