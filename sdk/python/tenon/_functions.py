"""The table's functions of the top level, and its named tuples. The build writes the stub."""

from tenon import _table

__all__ = _table.export("", globals())
globals().update(_table.RESULT_TYPES)
