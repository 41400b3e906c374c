"""Usage: tidy.py BUILD_FOLDER

Runs clang-tidy once on each source file of a finished build. A file that passed is skipped until
the build compiles it again, or .clang-tidy changes.
"""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SETTINGS = Path(__file__).resolve().parent.parent / ".clang-tidy"
JOBS = 2

Command = dict[str, str]


def object_file(command: Command) -> Path:
    words = shlex.split(command["command"])
    return Path(command["directory"], words[words.index("-o") + 1])


def stamp_file(command: Command) -> Path:
    return object_file(command).with_suffix(".tidy")


def has_passed(command: Command) -> bool:
    try:
        changed = max(object_file(command).stat().st_mtime, SETTINGS.stat().st_mtime)
        return stamp_file(command).stat().st_mtime > changed
    except FileNotFoundError:
        return False


def tidy(command: Command, database: Path) -> bool:
    arguments = ["clang-tidy-19", "--quiet", "-p", str(database), command["file"]]
    result = subprocess.run(arguments, capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
        return False
    stamp_file(command).touch()
    return True


def main(build: Path) -> int:
    # clang-tidy would read a file again for each target that compiles it.
    commands: dict[str, Command] = {}
    for command in json.loads((build / "compile_commands.json").read_text()):
        # nanobind's own sources are compiled with the project, and are not its code.
        if not re.search("cmake_pch|/site-packages/|/dist-packages/", command["file"]):
            # It cannot read GCC's precompiled headers, and so also shows a missing include.
            command["command"] = re.sub(r"-include \S*cmake_pch\S*", "", command["command"])
            commands.setdefault(command["file"], command)
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(commands.values())))

    pending = [command for command in commands.values() if not has_passed(command)]
    print(f"{len(pending)} of {len(commands)} files to read", file=sys.stderr)
    with ThreadPoolExecutor(JOBS) as pool:
        passed = list(pool.map(lambda command: tidy(command, database), pending))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
