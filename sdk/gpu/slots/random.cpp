#include <optional>
#include <tenon/plugin/view.hpp>

#include "gpu/cost.hpp"
#include "gpu/launch.hpp"
#include "gpu/scratch.hpp"
#include "gpu/slots/slots.hpp"

namespace tenon::gpu {

void draw(Device& device, const tenon_call& call) {
  const tenon_random_params& params = *call.params.random;
  const tenon_view& y = *call.outputs[0];
  const DType dtype = plugin::dtype(y);
  const std::int64_t length = tenon_view_numel(&y) / params.stream_count;
  const std::int64_t in_block = dtype == uint64 ? 1 : 16 / itemsize(dtype);
  const std::int64_t blocks = divide_up(length, in_block);
  constexpr int stream_words = sizeof(tenon_stream) / 4;

  Launch launch(device, {"random.glsl"}, dtype);
  launch.constant("IS_NORMAL", call.slot == TENON_SLOT_RANDN);
  launch.constant("HAS_STREAMS", params.stream_count > 1).writes("y", y);
  launch.index("run_length", length).index("blocks_in_run", blocks);
  if (dtype == uint64) {
    launch.scalar("range", uint64, &params.range);
  }
  std::optional<Scratch> streams;
  if (params.stream_count > 1) {
    streams.emplace(device, uint32, Sizes{params.stream_count, stream_words}, params.streams);
    launch.reads("streams", *streams);
  } else {
    for (int word = 0; word < stream_words; ++word) {
      launch.scalar({"stream", word}, uint32,
                    reinterpret_cast<const char*>(params.streams) + (4 * word));
    }
  }
  launch.run_threads(blocks * params.stream_count, 400 + (4 * cost::function(dtype)));
}

}  // namespace tenon::gpu
