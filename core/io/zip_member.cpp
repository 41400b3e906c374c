// Unpacking one member of a zip file.
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "io/archive_reader.hpp"
#include "io/errors.hpp"
#include "io/zip.hpp"

namespace tenon::core::zip {
namespace {

/// Small enough to be still in the cache when its CRC is taken.
constexpr std::uint64_t piece_bytes = 256 << 10;

constexpr std::uint64_t best_deflate_ratio = 1032;

/// Refuses what cannot be unpacked, before any memory is taken for it.
void check_entry(const Member& member) {
  if ((member.flags & encrypted_flag) != 0) {
    fail<IoError>("it is encrypted");
  }
  if (member.method != stored && member.method != deflated) {
    fail<IoError>("expected stored or deflated data, got zip method {}", member.method);
  }
  if (member.method == stored ? member.size != member.packed_size
                              : member.size / best_deflate_ratio > member.packed_size) {
    fail<IoError>("its {} bytes cannot unpack to the declared {}", member.packed_size, member.size);
  }
}

std::uint64_t find_data(const platform::InputFile& file, const Member& member) {
  const std::string header = read_exactly(file, member.offset, local_size + member.name.size());
  const std::uint64_t start =
      member.offset + header.size() + from_little_endian(header.substr(28, 2));
  if (!header.starts_with(local_signature) || !header.ends_with(member.name) ||
      from_little_endian(header.substr(26, 2)) != member.name.size() ||
      start + member.packed_size > member.limit) {
    fail<IoError>("its zip header disagrees with the directory");
  }
  return start;
}

class MemberSource final : public ByteSource {
 public:
  MemberSource(const platform::InputFile& file, const Member& member)
      : file_(file),
        member_(member),
        next_(find_data(file, member)),
        end_(next_ + member.packed_size) {
    if (member.method == deflated) {
      check(inflateInit2(&stream_, -MAX_WBITS));
    }
  }
  ~MemberSource() override { inflateEnd(&stream_); }
  MemberSource(const MemberSource&) = delete;
  MemberSource& operator=(const MemberSource&) = delete;

  [[nodiscard]] std::optional<std::size_t> remaining() const override {
    return member_.size - given_;
  }

  std::size_t read_into(std::span<char> target) override {
    const std::size_t wanted = std::min(target.size(), member_.size - given_);
    for (std::size_t done = 0; done < wanted; done += piece_bytes) {
      const std::span piece = target.subspan(done, std::min(wanted - done, piece_bytes));
      if (member_.method == stored) {
        read_packed(piece);
      } else if (const std::size_t got = inflate_into(piece); got < piece.size()) {
        fail<IoError>("it unpacks to {} bytes, not the declared {}", given_ + got, member_.size);
      }
      crc_ = crc32_z(crc_, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
      given_ += piece.size();
    }
    return wanted;
  }

  void finish() {
    if (char more = 0; member_.method == deflated && inflate_into({&more, 1}) != 0) {
      fail<IoError>("it unpacks to more than the declared {} bytes", member_.size);
    }
    if (crc_ != member_.crc) {
      fail<IoError>("its data is damaged: expected CRC {:08x}, got {:08x}", member_.crc, crc_);
    }
  }

 private:
  void read_packed(std::span<char> target) {
    read_exactly(file_, next_, target);
    next_ += target.size();
  }

  /// Returns how many bytes there were, which is fewer only at the end of the stream.
  std::size_t inflate_into(std::span<char> target) {
    stream_.next_out = reinterpret_cast<Bytef*>(target.data());
    stream_.avail_out = target.size();
    while (stream_.avail_out != 0 && !has_ended_) {
      if (stream_.avail_in == 0) {
        packed_.resize(std::min(end_ - next_, piece_bytes));
        read_packed(packed_);
        stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
        stream_.avail_in = packed_.size();
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      check(status);
      has_ended_ = status == Z_STREAM_END;
    }
    return target.size() - stream_.avail_out;
  }

  void check(int status) const {
    if (status == Z_MEM_ERROR) {
      fail<OutOfMemoryError>("the host has no memory for unpacking");
    }
    if (status != Z_OK && status != Z_STREAM_END) {
      fail<IoError>("its deflated data is damaged: {}",
                    stream_.msg != nullptr ? stream_.msg : "it ends too soon");
    }
  }

  const platform::InputFile& file_;
  const Member& member_;
  std::uint64_t next_;
  std::uint64_t end_;
  std::uint64_t given_ = 0;
  uLong crc_ = 0;
  z_stream stream_{};
  std::string packed_;
  bool has_ended_ = false;
};

}  // namespace

std::uint64_t unpacked_size(const Member& member) {
  return member.size / best_deflate_ratio > member.packed_size ? 0 : member.size;
}

void check_unpacked_size(std::uint64_t bytes, std::uint64_t file_size) {
  constexpr std::uint64_t always_allowed = std::uint64_t{16} << 30U;
  constexpr std::uint64_t usual_ratio = 100;
  if (bytes > always_allowed && bytes > usual_ratio * file_size) {
    fail<IoError>(
        "expected it to unpack to at most {} GiB or {} times its size, got {} bytes from {}; save "
        "such tensors without compression",
        always_allowed >> 30U, usual_ratio, bytes, file_size);
  }
}

void read_member(const platform::InputFile& file, const Member& member,
                 const std::function<void(ByteSource&)>& read) {
  check_entry(member);
  MemberSource source(file, member);
  read(source);
  source.finish();
}

}  // namespace tenon::core::zip
