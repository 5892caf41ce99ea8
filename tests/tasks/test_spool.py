import os
import tempfile
import tracemalloc

from dayshift import Case, Suite
from dayshift.store.folder import RunFolder
from dayshift.tasks import spool
from dayshift.tasks.freezing import freeze_cases, thaw_case


class Long(Case):
    text: str


class Library(Suite):
    name = "library"

    def cases(self):
        for number in range(200):
            yield Long(id=f"c{number}", scenario="one", text=f"{number:05}" * 10_000)

    async def play(self, case, episode): ...

    def grade(self, case, outcome): ...


def test_a_large_suite_is_frozen_written_and_read_without_being_held_in_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 100_000)
    folder = RunFolder(tmp_path)
    tracemalloc.start()
    try:
        folder.write_cases("library", freeze_cases(Library()), generated=False)
        cases = folder.read_cases("library")
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < folder.cases_file("library").stat().st_size / 3
    assert [thaw_case(Library(), case.body) for case in cases] == list(Library().cases())


def test_without_a_temporary_folder_bodies_stay_in_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert bytes(spool.Spool().put(b"body")) == b"body"


def test_without_positioned_writes_bodies_stay_in_memory(monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 0)
    monkeypatch.delattr(os, "pwrite")
    assert bytes(spool.Spool().put(b"body")) == b"body"
