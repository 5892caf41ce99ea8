import asyncio
import os
import socket

import pytest

from dayshift.sandboxes import process
from dayshift.sandboxes.process import Execution, NoSandbox, execute, sandbox_problem
from tests.support.outside import program


def python(source, files=None, **options):
    return asyncio.run(execute({"main.py": source, **(files or {})}, ["python3", "main.py"], **options))


@pytest.mark.real_server
class TestInBubblewrap:
    @pytest.fixture(autouse=True)
    def bubblewrap(self):
        program("bwrap")

    def test_a_working_sandbox_has_no_problem(self):
        assert sandbox_problem() is None

    def test_files_go_in_and_changed_text_files_come_out(self):
        source = """
import os, sys
open("out.txt", "w").write(open("data/in.txt").read() + input())
open("binary", "wb").write(b"\\xff")
os.mkfifo("pipe")
os.symlink("out.txt", "link")
print("é")
sys.exit("no")
"""
        result = python(source, {"data/in.txt": "café "}, stdin="noir\n")
        assert result == Execution(1, "é\n", "no\n", {"out.txt": "café noir"})

    def test_nothing_is_kept_between_runs(self):
        assert python("open('a', 'w'); open('/tmp/a', 'w')").exit_code == 0
        assert python("import os; print(os.listdir(), os.listdir('/tmp'))").stdout == "['main.py'] []\n"

    def test_the_users_files_and_environment_are_absent(self, tmp_path, monkeypatch):
        (tmp_path / "notes").write_text("private")
        monkeypatch.setenv("SOME_KEY", "private")
        result = python(f"import os; print(os.environ); open('{tmp_path}/notes')")
        assert "PATH" in result.stdout and "SOME_KEY" not in result.stdout
        assert "FileNotFoundError" in result.stderr

    def test_only_scratch_folders_can_be_written(self):
        assert "Read-only" in python("open('/notes', 'w')").stderr

    def test_a_listener_on_this_machine_cannot_be_reached(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            result = python(f"import socket; socket.create_connection({listener.getsockname()})")
            assert "ConnectionRefusedError" in result.stderr
            socket.create_connection(listener.getsockname()).close()

    @pytest.mark.parametrize("source", ["while True: pass", "import time; time.sleep(999)"])
    def test_a_program_that_never_ends_meets_the_time_limit(self, source):
        result = python(source, timeout_s=0.3)
        assert (result.limit, result.exit_code) == ("time", 137)

    def test_waiting_for_a_cpu_is_not_counted(self):
        # Eight programs share one CPU, so each takes over 1 s to do 0.15 s of work.
        source = f"""
import os, time
os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])
while time.process_time() < 0.15: pass
"""
        with pytest.MonkeyPatch.context() as patch, process.ThreadPoolExecutor(8) as runners:
            patch.setattr(process, "_runners", runners)

            async def crowd():
                return await asyncio.gather(
                    *(execute({}, ["python3", "-c", source], "", 0.6) for _ in range(8))
                )

            assert [(result.exit_code, result.limit) for result in asyncio.run(crowd())] == [(0, None)] * 8

    def test_endless_output_is_cut(self):
        result = python("while True: print('x' * 999)")
        assert (result.limit, len(result.stdout)) == ("output", process.LIMITS["output_bytes"])

    def test_memory_is_limited(self):
        assert "MemoryError" in python("bytearray(2**30)").stderr

    def test_memory_is_limited_over_all_processes(self, monkeypatch):
        monkeypatch.setitem(process.LIMITS, "memory_bytes", 64 * 2**20)
        result = python("import os, time; os.fork(); os.fork(); kept = b'x' * 25_000_000; time.sleep(99)")
        assert "out of memory" in result.stderr

    def test_processes_are_limited_and_do_not_outlive_the_program(self):
        result = python("import subprocess\nfor n in range(99): subprocess.Popen(['sleep', '999']); print(n)")
        assert "BlockingIOError" in result.stderr and result.limit is None
        assert 20 < len(result.stdout.split()) < process.LIMITS["processes"]

    def test_the_scratch_folder_fills_up(self):
        result = python("for n in range(99): open(str(n), 'w').write('x' * 600_000)")
        assert "No space left" in result.stderr
        assert sum(map(len, result.files.values())) <= process.LIMITS["output_bytes"]

    def test_an_unknown_program_fails_as_in_a_shell(self):
        assert asyncio.run(execute({}, ["no-such-program"])).exit_code == 127


@pytest.mark.parametrize("bwrap", [None, "/bin/false"])
def test_without_a_working_sandbox_nothing_runs(bwrap, tmp_path, monkeypatch):
    monkeypatch.setattr(process.shutil, "which", lambda name, path=None: bwrap)
    with pytest.raises(NoSandbox):
        python(f"open('{tmp_path}/ran', 'w')")
    assert not (tmp_path / "ran").exists()
    assert "apt install bubblewrap" in sandbox_problem.__wrapped__()


@pytest.mark.parametrize("name", ["../up", "/absolute", ""])
def test_a_file_outside_the_scratch_folder_is_refused(name):
    with pytest.raises(ValueError, match="scratch folder"):
        python("", {name: ""})
