# qps run damped_mode
name: damped_mode
backend:
  tenon: {}  # or {backend: vulkan-compute}; `numpy: {}` is QPhase's own
model:
  damped_mode: {}
integrator:
  srk: {method: heun}
engine:
  sde: {t1: 20.0, dt: 0.005, n_traj: 2000, seed: 1, save_stride: 20}
analyser:
  psd: {kind: complex, modes: [0], dt: 0.1}
