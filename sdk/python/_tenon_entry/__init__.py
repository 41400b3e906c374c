"""Entry points: the `tenon` command, and the plugins that other distributions announce.

This is apart from `tenon`, so that the command loads neither NumPy nor a configuration twice.
"""

import contextlib
import os
import sys
import warnings

_GROUP = "tenon.plugins"


def _may_announce_plugins() -> bool:
    """A quick look, since importlib.metadata would take longer than the rest of the import."""
    for folder in filter(os.path.isdir, sys.path):
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                if name.endswith((".dist-info", ".egg-info")):
                    path = os.path.join(folder, name, "entry_points.txt")
                    with contextlib.suppress(OSError), open(path, "rb") as file:
                        if f"[{_GROUP}]".encode() in file.read():
                            return True
    return False


def announced_plugins() -> list[str]:
    """Each entry point gives the path of a plugin or a folder, or a function that returns one."""
    if not _may_announce_plugins():
        return []
    from importlib.metadata import entry_points

    paths = []
    for entry in entry_points(group=_GROUP):
        try:
            given = entry.load()
            paths.append(os.path.abspath(os.fsdecode(given() if callable(given) else given)))
        except Exception as error:  # Another package's fault must not stop this one's import.
            message = f"the plugin {entry.name!r} cannot be found: {error!r}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
    return paths


def main() -> None:
    paths = list(filter(None, [os.environ.get("TENON_PLUGIN_PATH"), *announced_plugins()]))
    if paths:
        os.environ["TENON_PLUGIN_PATH"] = os.pathsep.join(paths)
    program = os.path.join(os.path.dirname(os.path.dirname(__file__)), "tenon", "bin", "tenon")
    os.execv(program, [program, *sys.argv[1:]])
