"""The layers are static libraries, so the linker may take either of two functions of one name."""

import subprocess
from collections import Counter


def test_no_name_is_defined_twice(build_dir):
    command = ["nm", "--defined-only", "--extern-only", *build_dir.glob("libwalberg_*.a")]
    rows = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    counts = Counter(row[2] for row in rows if len(row) == 3 and row[1] in "TDRB")
    assert "session_handle" in counts
    assert [name for name, count in counts.items() if count > 1] == []
