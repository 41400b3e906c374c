# Tenon's settings, each at its default. docs/configuration.md describes them.
#
# Tenon reads the file that TENON_CONFIG names, or else the first global.yaml in the working
# directory, in ~/.config/tenon and in the install. A copy needs only the keys that it changes.

plugins:
  # More plugin folders, relative to this file. They are searched before the install's own.
  paths: []
  # Try a new plugin file in a child process first, so that a bad one cannot harm the program.
  probe: true
  backend:
    # auto, or the backend that runs everything: cpu-tbb, reference, a plugin of your own.
    name: auto
    # Handed to the backend, for instance {threads: 4, memory_limit: 4GiB, device: 0}.
    # allow_tf32 and allow_flush_denormals, both false, let a backend trade precision for speed.
    params: {}

routing:
  # Under auto, this backend gets every call that is not small.
  preferred_backend: auto
  # Tried in order when a backend cannot run a call. The chain always ends with reference.
  fallback_backends: [cpu-tbb]
  # allow, warn (once per op and reason) or error.
  on_fallback: warn
  # In elements. They apply only to devices with their own memory.
  small_tensor_threshold: 10000
  large_tensor_threshold: 1000000
  # A backend for single operations, for instance {fft: reference}.
  operations: {}
  # Run a chain of elementwise operations as one pass over memory.
  fusion: true
