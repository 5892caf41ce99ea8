"""Process 1 inside the sandbox: reads a job on stdin, runs it within its limits, and reports on stdout.

The machine's own python3 runs this as text, so it uses only the standard library of Python 3.8.
"""

from __future__ import annotations

import ctypes
import json
import os
import resource
import selectors
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

TICK_S = 0.02
PR_SET_DUMPABLE = 4
CANNOT_RUN = 127
ENVIRONMENT = {
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "MALLOC_ARENA_MAX": "1",  # or every thread would reserve 64 MB of the address space
}
# Places in /proc/PID/stat, counted from the field after the program's name.
STATE, OWN_CPU, REAPED_CPU, RESIDENT_PAGES = 0, slice(11, 13), slice(13, 15), 21


def main() -> None:
    # The program shares our user. It must not be able to interrupt us, or to open our end of the report.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    job = json.load(sys.stdin)
    given = {Path(name): text.encode(errors="replace") for name, text in job["files"].items()}
    for path, content in given.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    try:
        program = start(job)
    except (FileNotFoundError, PermissionError, ValueError) as error:
        report = {"exit_code": CANNOT_RUN, "stdout": "", "stderr": f"{error}\n"}
    else:
        report = watch(program, job)
    json.dump({**report, "files": changed_files(given, job["output_bytes"])}, sys.stdout)


def start(job: dict[str, Any]) -> subprocess.Popen[bytes]:
    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (job["memory_bytes"], job["memory_bytes"]))
        resource.setrlimit(resource.RLIMIT_NPROC, (job["processes"], job["processes"]))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with os.fdopen(os.memfd_create("stdin"), "w+b") as stdin:
        stdin.write(job["stdin"].encode(errors="replace"))
        stdin.seek(0)
        return subprocess.Popen(
            job["argv"],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={"PATH": os.environ["PATH"], **ENVIRONMENT},
            preexec_fn=set_limits,
        )


def watch(program: subprocess.Popen[bytes], job: dict[str, Any]) -> dict[str, Any]:
    """The program's time is the CPU that it used plus the time that it slept, so load does not add to it."""
    output = Output(program, job["output_bytes"])
    limit, remark = None, ""
    asleep_s, looked_at = 0.0, time.monotonic()
    while program.poll() is None and not (limit or remark or output.too_long):
        output.read(TICK_S)
        if (elapsed_s := time.monotonic() - looked_at) < TICK_S:
            continue
        looked_at += elapsed_s
        cpu_s, memory_bytes, awake = usage()
        # A long gap means that we were kept waiting too, and do not know what happened in it.
        asleep_s += 0 if awake else min(elapsed_s, 2 * TICK_S)
        if cpu_s + asleep_s > job["timeout_s"]:
            limit = "time"
        elif memory_bytes > job["memory_bytes"]:
            remark = "\nKilled: out of memory.\n"
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)  # everything else in the sandbox
    code = program.wait()
    while output.read(0) and not output.too_long:
        pass
    return {
        "exit_code": code if code >= 0 else 128 - code,  # as a shell reports a signal
        "stdout": output.text("stdout"),
        "stderr": output.text("stderr") + remark,
        "limit": limit or ("output" if output.too_long else None),
    }


class Output:
    def __init__(self, program: subprocess.Popen[bytes], limit_bytes: int) -> None:
        self._limit_bytes = limit_bytes
        self._read = {"stdout": bytearray(), "stderr": bytearray()}
        self._pipes = selectors.DefaultSelector()
        for name, kept in self._read.items():
            self._pipes.register(getattr(program, name), selectors.EVENT_READ, kept)

    @property
    def too_long(self) -> bool:
        return any(len(kept) > self._limit_bytes for kept in self._read.values())

    def read(self, wait_s: float) -> bool:
        """Returns whether a pipe had anything to tell."""
        ready = self._pipes.select(wait_s)
        for pipe, _ in ready:
            if chunk := os.read(pipe.fd, 65536):
                pipe.data.extend(chunk)
            else:
                self._pipes.unregister(pipe.fd)
        return bool(ready)

    def text(self, name: str) -> str:
        return self._read[name][: self._limit_bytes].decode(errors="replace")


def usage() -> tuple[float, int, bool]:
    """Over the program's processes: CPU seconds, bytes in memory, and whether any is running or about to."""
    ticks, pages, awake = 0, 0, False
    for process in Path("/proc").iterdir():
        if not process.name.isdigit() or process.name == "1":
            continue
        with suppress(OSError):  # it has just ended
            fields = stat_fields(process)
            ticks += sum(map(int, fields[OWN_CPU] + fields[REAPED_CPU]))
            pages += int(fields[RESIDENT_PAGES])
            threads = (process / "task").iterdir()
            awake |= any(stat_fields(thread)[STATE] in (b"R", b"D") for thread in threads)
    return ticks / os.sysconf("SC_CLK_TCK"), pages * resource.getpagesize(), awake


def stat_fields(process: Path) -> list[bytes]:
    return (process / "stat").read_bytes().rpartition(b")")[2].split()


def changed_files(given: dict[Path, bytes], room_bytes: int) -> dict[str, str]:
    """The text files that are new or changed, in order of name, as far as they fit."""
    changed = {}
    for path in sorted(regular_files()):
        with suppress(OSError, UnicodeError):
            size = len(str(path).encode()) + path.stat().st_size
            if size <= room_bytes and (content := path.read_bytes()) != given.get(path):
                changed[str(path)] = content.decode()
                room_bytes -= size
    return changed


def regular_files() -> list[Path]:
    files, folders = [], [Path()]
    while folders:
        with suppress(OSError):  # unreadable, or nested too deep to name
            for entry in os.scandir(folders.pop()):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(Path(entry.path))
                elif entry.is_file(follow_symlinks=False):
                    files.append(Path(entry.path))
    return files


if __name__ == "__main__":
    if os.getpid() != 1:
        sys.exit("This ends every process that it can reach, so it runs only as process 1 of a sandbox.")
    main()
