"""Other programs on Tenon. None of them is imported until it is used.

QPhase finds `tenon.integrations.qphase` by itself, through an entry point.
"""

from tenon.integrations import eminus as eminus
