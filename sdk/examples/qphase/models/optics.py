"""Three models of quantum optics for QPhase. They are plain NumPy, and know nothing of Tenon.

A state has a row for each trajectory and a column for each mode. A complex noise counts as two.
"""

from typing import Any, ClassVar

import numpy as np
from pydantic import BaseModel

Params = dict[str, float]


class Model:
    config_schema: ClassVar[type[BaseModel]]

    def __init__(self, config: BaseModel | None = None, **kwargs: float) -> None:
        self.params: Params = (config or self.config_schema(**kwargs)).model_dump()


class DampedModeConfig(BaseModel):
    frequency: float = 2.0
    damping: float = 1.0
    thermal_photons: float = 1.5


class DampedMode(Model):
    """A mode in a thermal bath, in the Wigner representation. Its spectrum is a Lorentzian."""

    name = "damped_mode"
    config_schema = DampedModeConfig
    n_modes, noise_dim, noise_basis = 1, 2, "complex"
    default_ic = (1 + 0j,)

    def drift(self, y: Any, t: float, p: Params) -> Any:
        return -(1j * p["frequency"] + p["damping"] / 2) * y

    def diffusion(self, y: Any, t: float, p: Params) -> Any:
        strength = np.sqrt(p["damping"] * (p["thermal_photons"] + 0.5))
        return np.full((y.shape[0], 1, 1), strength, dtype=y.dtype)


class KerrCavityConfig(BaseModel):
    detuning: float = 0.5
    damping: float = 2.0
    kerr: float = 0.05
    drive: float = 2.0


class KerrCavity(Model):
    """A driven Kerr cavity in the positive-P representation, whose noise grows with the field."""

    name = "kerr_cavity"
    config_schema = KerrCavityConfig
    n_modes, noise_dim, noise_basis = 2, 2, "real"
    default_ic = (1 + 0j, 1 + 0j)

    def drift(self, y: Any, t: float, p: Params) -> Any:
        alpha, beta = y[:, 0], y[:, 1]
        phase = 1j * (p["detuning"] + 2 * p["kerr"] * alpha * beta)
        decay = p["damping"] / 2
        rates = [p["drive"] - (decay + phase) * alpha, p["drive"] - (decay - phase) * beta]
        return np.stack(rates, axis=1)

    def diffusion(self, y: Any, t: float, p: Params) -> Any:
        noise = np.zeros((y.shape[0], 2, 2), dtype=y.dtype)
        noise[:, 0, 0] = np.sqrt(-2j * p["kerr"]) * y[:, 0]
        noise[:, 1, 1] = np.sqrt(2j * p["kerr"]) * y[:, 1]
        return noise

    def diffusion_jacobian(self, y: Any, t: float, p: Params) -> Any:
        slopes = np.zeros((2, 2, 2), dtype=y.dtype)
        slopes[0, 0, 0] = np.sqrt(-2j * p["kerr"])
        slopes[1, 1, 1] = np.sqrt(2j * p["kerr"])
        return np.broadcast_to(slopes, (y.shape[0], 2, 2, 2))


class VanDerPolConfig(BaseModel):
    frequency: float = 1.0
    gain: float = 2.0
    saturation: float = 0.2
    coupling: float = 0.5
    cavity_damping: float = 1.0


class VanDerPol(Model):
    """A van der Pol oscillator that leaks into a cavity, in the truncated Wigner representation."""

    name = "van_der_pol"
    config_schema = VanDerPolConfig
    n_modes, noise_dim, noise_basis = 2, 4, "complex"
    default_ic = (2 + 0j, 0j)

    def drift(self, y: Any, t: float, p: Params) -> Any:
        a, b = y[:, 0], y[:, 1]
        growth = p["gain"] / 2 - p["saturation"] * (np.abs(a) ** 2 - 1)
        rates = np.empty_like(y)
        rates[:, 0] = (growth - 1j * p["frequency"]) * a - 1j * p["coupling"] * b
        rates[:, 1] = -p["cavity_damping"] / 2 * b - 1j * p["coupling"] * a
        return rates

    def diffusion(self, y: Any, t: float, p: Params) -> Any:
        strength = p["gain"] / 2 + p["saturation"] * (2 * np.abs(y[:, 0]) ** 2 - 1)
        noise = np.zeros((y.shape[0], 2, 2), dtype=y.dtype)
        noise[:, 0, 0] = np.sqrt(np.clip(strength, 0, None))
        noise[:, 1, 1] = np.sqrt(p["cavity_damping"] / 2)
        return noise
