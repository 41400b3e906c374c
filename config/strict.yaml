# For tests and measurements: every call runs on one backend, or is an error that says why not.
# Choose another with --backend, or by changing the name.

plugins:
  backend:
    name: cpu-tbb

routing:
  fallback_backends: []
  on_fallback: error
