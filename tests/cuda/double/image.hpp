// What the double of NVRTC makes of a kernel, and the double of the driver runs. It is compiled
// into each kernel too, so it includes nothing.

namespace cuda_double {

/// An image is this, then a shared library for the host that exports `cuda_double_module`.
struct ImageHeader {
  char magic[8];
  unsigned long bytes;
  int architecture;
  int is_ptx;
};

constexpr char image_magic[8] = "no cuda";

struct Module {
  const char* name;
  unsigned most_threads;
  unsigned parameter_bytes;
  void (*run_thread)(const void* parameter);
  char* shared_begin;
  char* shared_end;

  // The driver fills these in.
  struct {
    unsigned x;
  } thread, block;
  void (*barrier)();
  unsigned (*shuffle_xor)(unsigned mask, unsigned value, unsigned apart);
  void (*require)(bool is_kept, const char* rule);
};

}  // namespace cuda_double
