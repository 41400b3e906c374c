import runpy
from pathlib import Path

# The command's own tests have the fixtures that run it.
globals().update(
    (name, value)
    for name, value in runpy.run_path(
        str(Path(__file__).resolve().parents[2] / "tools" / "command" / "conftest.py")
    ).items()
    if not name.startswith("__")
)
