"""Checks that includes point one way through the layers, and that drivers stay behind their seams.

Prints a line for each include that breaks a rule, and exits 1 if there is one.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

# A layer includes itself and those of a lower rank. Layers of one rank are strangers.
RANKS = {
    "base": 0,
    "row": 1,
    "net": 1,
    "codec": 2,
    "store": 2,
    "lake": 3,
    "source": 4,
    "pipeline": 5,
    "query": 5,
    "verify": 6,
    "maintain": 6,
    "cmd": 7,
}
# Each folder in these layers is a driver. One .c file of the layer picks among the drivers; all
# other code reaches them through the layer's table of functions.
DRIVER_LAYERS = ("lake", "source")
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)[">]')


@dataclass(frozen=True)
class Include:
    """One of our headers in one of our files. Both paths are relative to src/."""

    file: PurePosixPath
    line: int
    header: PurePosixPath

    def complain(self, reason: str) -> str:
        return f"{self.file}:{self.line}: includes {self.header}, but {reason}"


def layer_of(path: PurePosixPath) -> str:
    return path.parts[0]


def driver_of(path: PurePosixPath) -> str | None:
    if layer_of(path) in DRIVER_LAYERS and len(path.parts) > 2:
        return "/".join(path.parts[:2])
    return None


def read_includes(root: Path, file: PurePosixPath) -> Iterator[Include]:
    for number, line in enumerate((root / file).read_text().splitlines(), start=1):
        if match := INCLUDE.match(line):
            header = PurePosixPath(match[2])
            if match[1] == '"' or layer_of(header) in RANKS:
                yield Include(file, number, header)


def check_direction(include: Include) -> Iterator[str]:
    own, other = layer_of(include.file), layer_of(include.header)
    if other not in RANKS or ".." in include.header.parts:
        yield include.complain("headers are named by their path from src/")
    elif other != own and RANKS[other] >= RANKS[own]:
        yield include.complain(f"{other} is not below {own}")


def check_seams(includes: list[Include]) -> Iterator[str]:
    pickers: dict[str, PurePosixPath] = {}
    for include in includes:
        driver, layer = driver_of(include.header), layer_of(include.header)
        if driver is None or driver == driver_of(include.file):
            continue
        if str(include.file.parent) != layer or include.file.suffix != ".c":
            yield include.complain(f"{driver} is a driver: go through the interface of {layer}")
        elif pickers.setdefault(layer, include.file) != include.file:
            yield include.complain(f"only one file picks the driver, and {pickers[layer]} does")


def check(root: Path) -> list[str]:
    problems = []
    includes: list[Include] = []
    for path in sorted([*root.rglob("*.[ch]"), *root.rglob("*.cpp")]):
        file = PurePosixPath(path.relative_to(root))
        if layer_of(file) in RANKS:
            includes.extend(read_includes(root, file))
        else:
            problems.append(f"{file}: is in no layer; the layers are {', '.join(RANKS)}")
    if not includes and not problems:
        problems.append(f"{root}: holds no C file that includes another")
    for include in includes:
        problems.extend(check_direction(include))
    problems.extend(check_seams(includes))
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the src folder")
    problems = check(parser.parse_args().root)
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
