"""Runs model-written code in bubblewrap: files in, files out, and nothing kept between runs."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, Literal

LIMITS = {"memory_bytes": 512 * 2**20, "processes": 32, "output_bytes": 2**20}
SCRATCH_BYTES = 16 * 2**20
NOBODY = 65534
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
INSTALL = "Install it with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`."

# Programs wait their turn here, before their clocks start, which also bounds the memory of them all.
_runners = ThreadPoolExecutor(max(os.cpu_count() or 1, 4), thread_name_prefix="sandbox")


class NoSandbox(Exception):
    """The sandbox did not work. This is never the program's failure."""


@dataclass(frozen=True)
class Execution:
    exit_code: int
    stdout: str
    stderr: str
    files: dict[str, str]
    """The text files that the program made or changed."""
    limit: Literal["time", "output"] | None = None
    """The limit that ended it, if one did."""


async def execute(
    files: Mapping[str, str], argv: Sequence[str], stdin: str = "", timeout_s: float = 10
) -> Execution:
    """Run `argv` in a scratch folder that holds `files`. Time spent waiting for a CPU is not counted."""
    if not argv:
        raise ValueError("argv is empty")
    for path in map(PurePosixPath, files):
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise ValueError(f"'{path}' is not a file name inside the scratch folder")
    return await asyncio.get_running_loop().run_in_executor(_runners, _run, files, argv, stdin, timeout_s)


@cache
def sandbox_problem() -> str | None:
    """Why this machine has no working sandbox, and what to do about it. None if it has one."""
    try:
        trial = _run({}, ["python3", "-c", "pass"], "", 10)
    except NoSandbox as error:
        return str(error)
    return f"python3 fails in the sandbox: {trial.stderr.strip()}" if trial.exit_code else None


def _run(files: Mapping[str, str], argv: Sequence[str], stdin: str, timeout_s: float) -> Execution:
    job = {"files": dict(files), "argv": list(argv), "stdin": stdin, "timeout_s": timeout_s, **LIMITS}
    # The kernel does not hold root to a limit on processes.
    command, user = _command(), _as_nobody() if os.geteuid() == 0 else {}
    patience_s = 60 + 30 * timeout_s
    try:
        ran = subprocess.run(
            command, input=json.dumps(job).encode(), capture_output=True, timeout=patience_s, env={}, **user
        )
    except subprocess.TimeoutExpired:
        raise NoSandbox(f"the machine is too busy: the sandbox did not end in {patience_s:g} s.") from None
    except OSError as error:
        raise NoSandbox(f"bubblewrap cannot be started: {error.strerror}. {INSTALL}") from None
    if ran.returncode or not ran.stdout:
        cause = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit {ran.returncode}"
        raise NoSandbox(
            f"the sandbox failed ({cause}). It needs bubblewrap 0.7 or later, permission to make user "
            f"namespaces, and a python3 that every user can run. {INSTALL}"
        )
    return Execution(**json.loads(ran.stdout))


def _as_nobody() -> dict[str, Any]:
    return {"user": NOBODY, "group": NOBODY, "extra_groups": [], "cwd": "/"}


def _command() -> list[str]:
    if sys.platform != "linux":
        raise NoSandbox(f"the sandbox needs bubblewrap, which runs only on Linux (WSL 2 will do). {INSTALL}")
    if not (bwrap := shutil.which("bwrap")):
        raise NoSandbox(f"bubblewrap is not installed. {INSTALL}")
    command = [bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--as-pid-1"]
    command += ["--cap-drop", "ALL", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
    shown, path = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"], SYSTEM_PATH
    if not shutil.which("python3", path=SYSTEM_PATH):
        # Lend the interpreter that runs Dayshift, and nothing else of the folder that it is installed in.
        interpreter, libraries = Path(sys.executable).resolve(), Path(sys.base_prefix, "lib")
        command += ["--ro-bind", str(interpreter), str(interpreter.with_name("python3"))]
        shown.append(str(libraries))
        path += f":{interpreter.parent}"
    for name in shown:
        command += ["--ro-bind-try", name, name]
    for name in ("/work", "/tmp", "/dev/shm"):
        command += ["--size", str(SCRATCH_BYTES), "--tmpfs", name]
    command += ["--chdir", "/work", "--remount-ro", "/dev", "--remount-ro", "/", "--setenv", "PATH", path]
    return [*command, "python3", "-I", "-S", "-X", "utf8", "-c", _supervisor()]


@cache
def _supervisor() -> str:
    return Path(__file__).with_name("process_supervisor.py").read_text(encoding="utf-8")
