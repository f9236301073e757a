"""Makes input files by the recipes of bench/jobs/data.toml, once for each number of records."""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from .jobs import FOLDER, Job

MENTION = re.compile(r"\bin/([\w.-]+)")


class DataStore:
    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        self.root = root
        self.recipes: dict[str, str] = tomllib.loads((FOLDER / "data.toml").read_text())

    def folder(self, records: int) -> Path:
        """The folder that commands know as in/."""
        return self.root / str(records)

    def prepare(self, job: Job) -> None:
        for name in MENTION.findall(" ".join([f"in/{job.input}", job.command, *job.peers.values()])):
            self.make(name, job.records)

    def make(self, name: str, records: int) -> None:
        folder = self.folder(records)
        if (folder / name).exists():
            return
        for ingredient in MENTION.findall(self.recipes[name]):
            self.make(ingredient, records)
        print(f"making {folder / name}", file=sys.stderr)
        folder.mkdir(exist_ok=True)
        # Made aside and then moved, so that an interruption leaves nothing that looks complete.
        with tempfile.TemporaryDirectory() as aside:
            Path(aside, "in").symlink_to(folder)
            subprocess.run(["bash", "-euo", "pipefail", "-c", self.recipes[name]], cwd=aside, check=True,
                           env=os.environ | {"N": str(records), "OUT": name}, stdout=sys.stderr)
            Path(aside, name).rename(folder / name)
