"""What tests need from outside the checkout: reference data and system programs."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("DAYSHIFT_TOOLS", ROOT / ".tools"))


def reference_data(name):
    """A file of public reference data. It is not ours to ship, so tests skip where it is absent."""
    path = Path(os.environ.get("DAYSHIFT_REFERENCE_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"the reference file {name} is absent; set DAYSHIFT_REFERENCE_DATA to its folder")
    return path


def program(name):
    """The path of a system program. Mark the test `real_server`, so that CI refuses the skip."""
    folders = [*map(str, sorted(TOOLS.glob("*/bin"))), os.environ["PATH"]]
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(f"{name} is not installed")
