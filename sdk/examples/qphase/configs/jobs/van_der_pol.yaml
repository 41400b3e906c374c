# qps run van_der_pol
name: van_der_pol
backend:
  tenon: {}  # or {backend: vulkan-compute}; `numpy: {}` is QPhase's own
model:
  van_der_pol: {}
integrator:
  euler_maruyama: {}
engine:
  sde: {t1: 5.0, dt: 0.005, n_traj: 2000, seed: 1, save_stride: 20}
