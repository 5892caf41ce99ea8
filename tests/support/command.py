"""Runs the command line, in a process of its own or in this one."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from unittest import mock

from dayshift.cli import main


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def start(*arguments, cwd=None, env=None):
    # A session of its own, because Ray's reaper signals the driver's whole process group.
    return subprocess.Popen(
        [sys.executable, "-m", "dayshift", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def finish(process, timeout=240):
    try:
        out, err = process.communicate(timeout=timeout)
    finally:
        process.kill()
    return Result(process.returncode, out, err)


def dayshift(*arguments, cwd=None, env=None):
    """In a new process. Use this for anything that starts Ray."""
    return finish(start(*arguments, cwd=cwd, env=env))


def dayshift_here(*arguments, stdin=""):
    """In this process, which saves a second of imports."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch.multiple(sys, argv=["dayshift", *map(str, arguments)], stdin=io.StringIO(stdin)),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as end:
            code = end.code or 0
    return Result(code, out.getvalue(), err.getvalue())
