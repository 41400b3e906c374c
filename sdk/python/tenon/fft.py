"""Fourier transforms, as in the array API standard and `numpy.fft`."""

from tenon import _table

__all__ = _table.export("fft", globals())
