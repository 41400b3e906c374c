"""The `tenon` command, which is a program beside the package's library."""

import os
import sys

from tenon._runtime import announced_plugins


def main() -> None:
    paths = [os.environ.get("TENON_PLUGIN_PATH", ""), *map(os.fsdecode, announced_plugins())]
    environment = dict(os.environ)
    if any(paths):
        environment["TENON_PLUGIN_PATH"] = os.pathsep.join(filter(None, paths))
    program = os.path.join(os.path.dirname(__file__), "bin", "tenon")
    os.execve(program, [program, *sys.argv[1:]], environment)


if __name__ == "__main__":
    main()
