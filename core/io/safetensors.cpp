// .safetensors: the header's length, the header, and the tensors' bytes with no gap between them.
#include <algorithm>
#include <bit>
#include <numeric>

#include "io/archive_reader.hpp"
#include "io/elements.hpp"
#include "io/errors.hpp"
#include "io/safetensors_header.hpp"
#include "platform/atomic_file.hpp"

namespace tenon {
namespace core {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are used as they are stored");

constexpr std::size_t length_bytes = 8;

using TypeCode = std::pair<std::string_view, DType>;
constexpr std::array<TypeCode, 14> type_codes{{{"BOOL", boolean},
                                               {"U8", uint8},
                                               {"U16", uint16},
                                               {"U32", uint32},
                                               {"U64", uint64},
                                               {"I8", int8},
                                               {"I16", int16},
                                               {"I32", int32},
                                               {"I64", int64},
                                               {"F16", float16},
                                               {"BF16", bfloat16},
                                               {"F32", float32},
                                               {"F64", float64},
                                               {"C64", complex64}}};

std::optional<DType> find_dtype(std::string_view code) {
  const auto* found = std::ranges::find(type_codes, code, &TypeCode::first);
  return found != type_codes.end() ? std::optional(found->second) : std::nullopt;
}

std::string code_of(DType dtype) {
  const auto* found = std::ranges::find(type_codes, dtype, &TypeCode::second);
  if (found == type_codes.end()) {
    fail<IoError>(".safetensors has no {}; save real(x) and imag(x), or use .npz", dtype);
  }
  return std::string(found->first);
}

/// 0, 1, ... up to `count`, in the order of their keys, and otherwise as they were.
template <class Key>
std::vector<std::size_t> order_by(std::size_t count, const Key& key) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t n) { return std::pair(key(n), n); });
  return order;
}

/// A type that Tenon lacks is an error only once that tensor is asked for.
void check_size(const SafetensorsEntry& entry) {
  const std::optional<DType> dtype = find_dtype(entry.dtype);
  if (dtype && data_size(entry.shape, *dtype) != entry.end - entry.begin) {
    fail<IoError>("expected {} bytes for {} {}, but its offsets span {}",
                  data_size(entry.shape, *dtype), *dtype, entry.shape, entry.end - entry.begin);
  }
}

void check_layout(const std::vector<SafetensorsEntry>& entries, std::uint64_t data_bytes) {
  const auto range = [&](std::size_t n) { return std::pair(entries[n].begin, entries[n].end); };
  std::uint64_t reached = 0;
  for (const std::size_t n : order_by(entries.size(), range)) {
    const SafetensorsEntry& entry = entries[n];
    naming_tensor(entry.name, [&] {
      check_size(entry);
      if (entry.begin != reached) {
        fail<IoError>("it {} the data before it: expected offset {}, got {}",
                      entry.begin < reached ? "overlaps" : "leaves a gap after", reached,
                      entry.begin);
      }
    });
    reached = entry.end;
  }
  if (reached != data_bytes) {
    fail<IoError>("the file is {}: expected {} bytes of data, got {}",
                  data_bytes < reached ? "truncated" : "longer than its header says", reached,
                  data_bytes);
  }
}

class SafetensorsReader final : public ArchiveReader {
 public:
  SafetensorsReader(OwnedFile file, const ArchiveOptions& options)
      : file_(std::move(file)), options_(options) {
    const std::uint64_t length = from_little_endian(read_exactly(*file_, 0, length_bytes));
    check_index_size("header", length);
    data_start_ = length_bytes + length;
    if (data_start_ > file_->size()) {
      fail<IoError>("the file is truncated within its header of {} bytes", length);
    }
    SafetensorsHeader header = parse_safetensors_header(read_exactly(*file_, length_bytes, length));
    entries_ = std::move(header.entries);
    metadata = std::move(header.metadata);
    for (const SafetensorsEntry& entry : entries_) {
      add_name(entry.name);
    }
    check_layout(entries_, file_->size() - data_start_);
  }

  [[nodiscard]] Tensor load(std::size_t position) const override {
    const SafetensorsEntry& entry = entries_[position];
    const std::optional<DType> dtype = find_dtype(entry.dtype);
    if (!dtype) {
      fail<IoError>("Tenon has no type for {}", in_quotes(entry.dtype));
    }
    const std::uint64_t offset = data_start_ + entry.begin;
    const std::size_t size = entry.end - entry.begin;
    const auto check = [&](std::span<const char> bytes) {
      if (dtype == boolean) {
        check_bools(bytes);
      }
    };
    if (const std::shared_ptr<char> bytes = try_mapping(offset, size, *dtype)) {
      check({bytes.get(), size});
      return adopt_tensor(entry.shape, *dtype, bytes);
    }
    return read_tensor(entry.shape, *dtype, [&](std::span<char> bytes) {
      read_exactly(*file_, offset, bytes);
      check(bytes);
    });
  }

 private:
  /// Each load has a mapping of its own, so that its writes are its own and are freed with it.
  [[nodiscard]] std::shared_ptr<char> try_mapping(std::uint64_t offset, std::size_t size,
                                                  DType dtype) const {
    constexpr std::size_t smallest = 64 << 10;
    constexpr std::size_t most_mappings = 8192;  // Linux allows a process 65,530.
    const bool is_crowded = entries_.size() > most_mappings && size < file_->size() / most_mappings;
    if (!options_.mapped || size < smallest || is_crowded ||
        offset % itemsize(part_dtype(dtype)) != 0) {
      return nullptr;
    }
    // If the file has shrunk since it was opened, this is an error now and not a signal later.
    read_exactly(*file_, offset + size - 1, 1);
    return file_->map(offset, size);
  }

  OwnedFile file_;
  ArchiveOptions options_;
  std::uint64_t data_start_ = 0;
  std::vector<SafetensorsEntry> entries_;
};

SafetensorsEntry describe(const NamedTensor& named, std::uint64_t begin) {
  if (named.name == metadata_key) {
    fail<IoError>("the format keeps that name for itself");
  }
  const Tensor& tensor = named.tensor;
  return {named.name, code_of(tensor.dtype()), tensor.shape(), begin,
          begin + data_size(tensor.shape(), tensor.dtype())};
}

/// With its length, and padded so that the data starts on a cache line.
std::string encode(const SafetensorsHeader& header) {
  constexpr std::size_t alignment = 64;
  check_entry_count("keys of metadata", header.metadata.size());
  for (const auto& [key, value] : header.metadata) {
    if (!is_utf8(key) || !is_utf8(value)) {
      fail<IoError>("expected metadata in UTF-8, got {}: {}", in_quotes(key), in_quotes(value));
    }
  }
  std::string text = to_json(header);
  text.append((alignment - ((length_bytes + text.size()) % alignment)) % alignment, ' ');
  check_index_size("header", text.size());
  return to_little_endian(text.size(), length_bytes) + text;
}

void write_safetensors(const std::string& path, const std::vector<NamedTensor>& tensors,
                       const Metadata& metadata) {
  check_names(tensors);
  // The header keeps the caller's order. The data has the widest types first, which aligns all.
  const std::vector<std::size_t> order =
      order_by(tensors.size(), [&](std::size_t n) { return -itemsize(tensors[n].tensor.dtype()); });
  SafetensorsHeader header{std::vector<SafetensorsEntry>(tensors.size()), metadata};
  std::uint64_t reached = 0;
  for (const std::size_t n : order) {
    header.entries[n] =
        naming_tensor(tensors[n].name, [&] { return describe(tensors[n], reached); });
    reached = header.entries[n].end;
  }
  const std::string start = encode(header);
  write_atomically(path, [&](Output& output) {
    output.append(start);
    for (const std::size_t n : order) {
      stream_elements(tensors[n].tensor, [&](std::string_view bytes) { output.append(bytes); });
    }
  });
}

}  // namespace

std::shared_ptr<ArchiveReader> open_safetensors(OwnedFile file, const ArchiveOptions& options) {
  return std::make_shared<SafetensorsReader>(std::move(file), options);
}

}  // namespace core

void save_safetensors(const std::string& path, const std::vector<NamedTensor>& tensors,
                      const Metadata& metadata) {
  core::naming_file("save", path, [&] { core::write_safetensors(path, tensors, metadata); });
}

}  // namespace tenon
