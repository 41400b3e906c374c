# Every key of version 1.0, none at its default.
plugins:
  paths: [plugins]
  probe: false
  backend:
    name: old
    params:
      offset: 0.5
      threads: 2
      memory_limit: 64MiB
      device: 0
      allow_tf32: true
      allow_flush_denormals: true

routing:
  preferred_backend: cpu-tbb
  fallback_backends: [cpu, reference]
  on_fallback: allow
  small_tensor_threshold: 100
  large_tensor_threshold: 2000
  operations: {rfft: reference}
  fusion: false
