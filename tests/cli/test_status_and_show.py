import threading
from types import SimpleNamespace

import pytest

from tests.support.campaigns import Gate, run_here, spec_for, tally_player, wait_for
from tests.support.command import dayshift_here
from tests.support.standin import StandIn, fail

ESCAPES = "\x1b[2J[bold red]done"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def answer(seen):
        if seen.model == "b":
            return fail(401)
        return ESCAPES if "Case c2" in seen.messages[1]["content"] else tally_player(seen)

    with StandIn(answer) as server:
        run_here(spec_for(server, "ab"), out := tmp_path_factory.mktemp("status") / "run")
    return out


def test_status_counts_every_cell_and_says_what_is_next(run):
    status = dayshift_here("status", run, "--json").json
    assert [status[key] for key in ("state", "scored", "aborted", "pending")] == ["stopped", 4, 1, 3]
    assert status["models"][1]["reasons"] == {"rejected_key": 1}
    assert "the same `dayshift run` command" in dayshift_here("status", run).out


def test_watch_follows_a_live_run_until_it_ends(tmp_path, monkeypatch):
    def let_it_end(seconds):
        gate.opened.set()
        campaign.join()

    monkeypatch.setattr("dayshift.cli.status.time", SimpleNamespace(sleep=let_it_end))
    with StandIn(gate := Gate(first=1)) as server:
        campaign = threading.Thread(target=run_here, args=(spec_for(server), tmp_path / "run"))
        campaign.start()
        wait_for(lambda: gate.held)
        watched = dayshift_here("status", tmp_path / "run", "--watch", "--json")
    assert (watched.err, watched.json["state"]) == ("0 of 4 cells scored\n", "finished")


def test_show_keeps_a_models_text_from_acting_on_the_terminal(run):
    shown = dayshift_here("show", run, "a/tally/c2/1").out
    assert "\x1b" not in shown
    assert r"\x1b[2J[bold red]done" in shown
    assert "FAIL  counted" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["c22"], "Did you mean 'c2'"), (["--model", "z"], "Choose from"), (["--attempt", "2"], "attempt '2'")],
)
def test_show_names_what_it_cannot_find(run, arguments, message):
    result = dayshift_here("show", run, *arguments)
    assert (result.code, message in result.err) == (2, True)


@pytest.mark.parametrize("command", ["status", "show", "retry", "verify", "regrade"])
def test_folder_that_is_no_run_is_bad_input(tmp_path, command):
    result = dayshift_here(command, tmp_path)
    assert (result.code, "not a run folder" in result.err, list(tmp_path.iterdir())) == (2, True, [])
