"""Reduces a run's output files to a digest, so that tools' results can be compared."""

import hashlib
import subprocess
from pathlib import Path

COMPRESSED = (".gz", ".zst", ".bz2", ".xz", ".lz4", ".zip")
# Filters that take out the differences which a job allows. A job may also give a command of its own.
FILTERS = {
    "unordered": "sort",
    # Eight digits of each number. The odd factor moves short decimals away from the rounding boundaries.
    "numbers": """awk -F, '{ for (i = 1; i <= NF; i++)
        if ($i ~ /^-?[0-9][0-9.]*(e[-+]?[0-9]+)?$/) $i = sprintf("%.8g", $i * 0.7390851332 + 0); print }'""",
    "length": "wc -l",
    "nothing": "cat > /dev/null",
}


def files(folder: Path) -> list[Path]:
    """The files that hold anything, by name. The link to the inputs is not followed."""
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.stat().st_size > 0)


def compressed_size(folder: Path) -> int:
    return sum(path.stat().st_size for path in files(folder) if path.suffix in COMPRESSED)


def digest(folder: Path, compare: str = "") -> str:
    paths = files(folder)
    reader = 'cat "$@"'
    if any(path.suffix in COMPRESSED for path in paths):
        reader = 'for file; do case $file in *.zip) bsdtar -xOf "$file" ;; *) bsdcat "$file" ;; esac; done'
    script = f"{reader} | {FILTERS.get(compare, compare)}" if compare else reader
    hasher = hashlib.sha1()
    with subprocess.Popen(["bash", "-eo", "pipefail", "-c", script, "bash", *map(str, paths)],
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        while process.stdout and (piece := process.stdout.read(1 << 20)):
            hasher.update(piece)
    return hasher.hexdigest() if process.returncode == 0 else f"unreadable ({hasher.hexdigest()})"
