#include "plugins/signature.hpp"

#include <cstring>
#include <span>

namespace tenon::core {
namespace {

class Writer {
 public:
  explicit Writer(std::string& key) : key_(key) {}

  template <class... Values>
  void add(const Values&... values) {
    (add_array(&values, 1), ...);
  }

  template <class T>
  void add_array(const T* values, std::size_t count) {
    if (count != 0) {
      key_.append(reinterpret_cast<const char*>(values), count * sizeof(T));
    }
  }

  void add_views(const tenon_view* const* views, std::int32_t count) {
    add(count);
    for (const tenon_view* view : std::span(views, count)) {
      add(view->dtype, view->rank);
      add_array(view->shape, view->rank);
      add_array(view->strides, view->rank);
    }
  }

 private:
  std::string& key_;
};

void add_params(const tenon_call& call, Writer& writer) {
  const auto& params = call.params;
  switch (call.slot) {
    case TENON_SLOT_MAP:
      writer.add(params.map->reduction, params.map->axes, params.map->rank, *params.map->results);
      writer.add_array(params.map->shape, params.map->rank);
      return writer.add_array(params.map->instructions, params.map->instruction_count);
    case TENON_SLOT_REDUCE:
    case TENON_SLOT_MEAN:
      return writer.add(params.reduce->reduction, params.reduce->axes);
    case TENON_SLOT_CONCATENATE:
    case TENON_SLOT_STACK:
    case TENON_SLOT_SCAN:
    case TENON_SLOT_GATHER:
    case TENON_SLOT_SCATTER:
      return writer.add(params.axis->axis, params.axis->reduction);
    case TENON_SLOT_SORT:
      writer.add(params.sort->axis, params.sort->descending, params.sort->indices);
      return writer.add_array(params.sort->needed, params.sort->needed_count);
    case TENON_SLOT_SEARCH:
      return writer.add(params.search->right);
    case TENON_SLOT_EINSUM:
      for (const char* labels :
           {params.einsum->left, params.einsum->right, params.einsum->output}) {
        writer.add_array(labels, std::strlen(labels));
      }
      return;
    case TENON_SLOT_FFT:
      return writer.add(params.fft->kind, params.fft->axis, params.fft->length, params.fft->scale);
    case TENON_SLOT_FFTFREQ:
      return writer.add(params.fftfreq->spacing);
    case TENON_SLOT_RANDN:
    case TENON_SLOT_RANDOM:
      return writer.add(params.random->stream_count, params.random->range);
    case TENON_SLOT_CONVOLVE:
      writer.add(params.convolve->kind, params.convolve->groups);
      for (const std::int64_t* list :
           {params.convolve->strides, params.convolve->dilations, params.convolve->paddings}) {
        writer.add_array(list, params.convolve->rank);
      }
      return;
    case TENON_SLOT_NAMED:
      writer.add_array(params.named->name, std::strlen(params.named->name) + 1);
      return writer.add_array(params.named->attributes, params.named->attribute_count);
    default:
      return;
  }
}

}  // namespace

void write_signature(const tenon_call& call, std::string& key) {
  key.clear();
  Writer writer(key);
  writer.add(call.slot, call.flags);
  writer.add_views(call.inputs, call.input_count);
  writer.add_views(call.outputs, call.output_count);
  add_params(call, writer);
}

}  // namespace tenon::core
