"""The table's functions of `tenon.nn.functional`. The build writes the stub."""

from tenon import _table

__all__ = _table.export("nn", globals())
