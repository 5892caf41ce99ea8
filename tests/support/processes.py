"""Finds and kills the processes of a campaign that the caller started."""

import contextlib

import psutil


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def workers_of(pid):
    workers = []
    for process in psutil.Process(pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if " ".join(process.cmdline()).startswith("ray::Worker"):
                workers.append(process)
    return workers


def kill_driver(driver):
    """`kill -9`, and then Ray's processes too, so that none outlives the test."""
    family = psutil.Process(driver.pid).children(recursive=True)
    driver.kill()
    driver.wait()
    for process in family:
        with contextlib.suppress(psutil.Error):
            process.kill()
    driver.communicate()
