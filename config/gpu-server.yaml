# For a machine with an NVIDIA GPU that should get all the work that is not small.
# Use it with TENON_CONFIG or --config, or copy it to ~/.config/tenon/global.yaml.

plugins:
  backend:
    name: auto
    params:
      device: 0
      # On a GPU that others use too. Idle tensors move to the host to keep within it.
      # memory_limit: 16GiB
      # Faster float32 matrix products, good to about three digits.
      allow_tf32: false

routing:
  preferred_backend: cuda
  fallback_backends: [cpu-tbb]
  on_fallback: warn
