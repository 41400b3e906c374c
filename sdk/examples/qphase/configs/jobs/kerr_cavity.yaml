# qps run kerr_cavity
name: kerr_cavity
backend:
  tenon: {}  # or {backend: vulkan-compute}; `numpy: {}` is QPhase's own
model:
  kerr_cavity: {}
integrator:
  milstein: {}
engine:
  sde: {t1: 5.0, dt: 0.005, n_traj: 2000, seed: 1, save_stride: 20}
