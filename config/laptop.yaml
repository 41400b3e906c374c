# For a laptop, whose GPU shares memory with the desktop and takes a moment to wake.
# Use it with TENON_CONFIG or --config, or copy it to ~/.config/tenon/global.yaml.

routing:
  # Only large work is worth waking the GPU for. To have `tenon tune` decide, delete these two.
  small_tensor_threshold: 250000
  large_tensor_threshold: 16000000
  # Such GPUs often lack float64. The CPU takes what they decline, and a failure is reported once.
  fallback_backends: [cpu-tbb]
  on_fallback: warn
