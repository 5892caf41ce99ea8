import polars as pl
import pytest

from dayshift.analysis.report import build_report
from dayshift.errors import InputError
from dayshift.runs.outside import read_outside


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "results.csv"
        path.write_bytes(text.encode(encoding))
        return read_outside(path)

    return read


def test_a_table_saved_by_excel_reads_like_a_clean_one(read):
    clean = read("model,case,observation,strict,score\nmodèle,007,1,1,0.5\nmodèle,8,2,0,-1250.5\n")
    text = "Results;;;;\r\n\r\nModel;Case;Observation;Strict;Score\r\nmodèle;007;1;TRUE;50%\r\n;;;;\r\n"
    assert read(text + "modèle;8;2,0; no ;-1.250,5\r\n", "cp1252").cells.equals(clean.cells)
    assert clean.cells["case"].to_list() == ["007", "8"]


@pytest.mark.parametrize("suffix", ["parquet", "ndjson"])
def test_typed_files_read_alike(tmp_path, suffix):
    frame = pl.DataFrame({"model": "a", "case": [1, 2, 3], "observation": 0, "goal": [True, False, None]})
    getattr(frame, f"write_{suffix}")(tmp_path / f"results.{suffix}")
    [result] = build_report(read_outside(tmp_path / f"results.{suffix}")).results
    assert (result.goal_rate, result.strict_rate, result.excluded, result.cost_usd) == (0.5, None, 1, None)


def test_an_unused_column_and_two_spellings_of_an_accent_change_nothing(read):
    [result] = build_report(read("model,case,strict,score\nmod\u00e8le,1,1,\nmode\u0300le,2,0,\n")).results
    assert (result.scored, result.score) == (2, 0.5)


def test_a_row_that_errored_is_no_failure_whatever_its_score(read):
    [result] = build_report(read("model,case,status,strict\na,1,ok,1\na,2,error,0\n")).results
    assert (result.strict_rate, result.coverage) == (1, 0.5)


def test_scores_of_zero_and_one_are_strict_passes_and_others_rank_by_score(read):
    report = build_report(read("model,suite,case,score\na,x,1,1.0\na,x,2,0\na,y,1,1\na,y,2,40\n"))
    assert [(each.ranked_by, each.score_unit) for each in report.suites] == [
        ("score", "number"),
        ("strict", "fraction"),
    ]
    assert [each.strict_rate for each in report.results] == [None, 0.5]


def test_every_mistake_is_named_with_its_line(read):
    rows = [
        ("a,1,s,1,1,1,1,", "already has a result for case '1' on line 2"),
        ("b,1,t,1,1,1,1,", "in scenario 't' here, and in 's' above"),
        (",2,s,1,1,1,1,", "'model' is empty"),
        ("a,3,s,first,1,1,1,", "'observation' cannot be 'first'"),
        ("a,4,s,1,0.5,1,1,", "Partial credit belongs in `score`"),
        ("a,5,s,1,1,0,1,", "'strict' is true but 'goal' is false"),
        ("a,6,s,1,1,1,inf,", "'score' cannot be 'inf'"),
        ('a,7,s,1,1,1,"1,250",', "thousands or decimals"),
        ("a,8,s,1,1,1,1,failed", "A wrong answer is `scored`"),
        ("a,10,s,1,1,1,n/a,", "'score' is empty in a scored row"),
        ("a,9,s,1,,1,1,scored", "'strict' is empty in a scored row"),
    ]
    start = "model,case,scenario,observation,strict,goal,score,status\na,1,s,1,1,1,1,\n"
    with pytest.raises(InputError) as refusal:
        read(start + "\n".join(row for row, _ in rows))
    for line, (problem, (_, expected)) in enumerate(zip(refusal.value.problems, rows, strict=True), 3):
        assert problem.line == line
        assert expected in str(problem)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("model,task,reward\na,1,1\n", "(?s)no column 'case'.*no column 'strict'"),
        ("model,case,goal\n", "no results"),
    ],
)
def test_a_table_without_results_is_refused(read, text, expected):
    with pytest.raises(InputError, match=expected):
        read(text)
