"""Linear algebra, as in the array API standard and `numpy.linalg`."""

from tenon import _table
from tenon._errors import LinAlgError as LinAlgError

__all__ = ["LinAlgError"]
__all__ += _table.export("linalg", globals())
