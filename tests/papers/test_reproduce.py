import json
import re
from dataclasses import replace

import pytest
from distributed import LocalCluster

from radargest import RadargestError
from radargest.learning.convergence import Check, converged
from radargest.learning.papers import data, experiments, published, report
from radargest.learning.papers.findings import judge
from radargest.learning.papers.protocols import DEFAULT, FULL, QUICK
from radargest.learning.windows.training import Course
from radargest.recognition.methods import STREAM, WINDOW_METHODS

TINY = replace(
    QUICK,
    gestures=("swipe_left", "swipe_right"),
    people=4,
    repeats=2,
    folds=2,
    points=(1, 25),
    series_repeats=2,
    series_trials=1,
    courses=dict.fromkeys(["cube", "series", "spectrogram", STREAM], Course(2, 2)),
)


@pytest.fixture(autouse=True, scope="module")
def one_process():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers takes longer than these runs
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    experiments.reproduce(TINY, folder)
    return folder


@pytest.fixture
def results(folder):
    return json.loads((folder / "results.json").read_text(), parse_constant=pytest.fail)


def test_every_experiment_is_in_one_self_contained_page(folder, results):
    assert tuple(results["experiments"]) == TINY.experiments
    assert {finding["verdict"] for finding in results["findings"]} == {"unsupported"}
    page = (folder / "report.html").read_text()
    assert all(text in page for text in ("cube †", "stream †", "cube, published", "95.8", "not available", "simulated"))
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}


def test_the_detection_matrix_adds_up(results):
    matrix = results["experiments"]["streaming"]["cube"]["detection"]
    assert matrix["detected"] + matrix["missed_by_detector"] + matrix["missed_by_classifier"] == matrix["gestures"] == 8


def test_names_stay_text_in_the_page(results):
    hostile = json.loads(re.sub("swipe_left|sun2020|sim01", "<script>", json.dumps(results["experiments"])))
    hostile = {name: hostile[name] for name in ("groups", "streaming")}
    page = report.render(results | {"experiments": hostile, "data": [results["data"][0] | {"name": "<script>"}]})
    assert "<script" not in page
    assert "&lt;script&gt;" in page


def test_a_lost_run_alone_is_done_again_and_a_cluster_gives_the_same(folder, results, tmp_path):
    for name in "runs", "cache":
        (tmp_path / name).mkdir()
        for path in (folder / name).iterdir():
            (tmp_path / name / path.name).hardlink_to(path)
    [lost] = results["experiments"]["series"]["spectrogram"]["runs"]
    (tmp_path / "runs" / lost).unlink()
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0", "processes": False}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        again = experiments.reproduce(TINY.only(["series", "points"]), tmp_path, scheduler=cluster.scheduler_address)
        assert sum(worker.state.executed_count for worker in cluster.workers.values())
    assert {path.name for path in (tmp_path / "runs").iterdir() if path.stat().st_nlink == 1} == {lost}
    for method, row in again["experiments"]["series"].items():
        assert row["curve"] == results["experiments"]["series"][method]["curve"]


def test_a_users_dataset_is_split_by_person_and_a_retry_trains_twice_as_long(tmp_path):
    clips = data.of_sun(TINY).clips
    with pytest.raises(RadargestError, match="3 or more"):
        data.of_dataset("mine", clips[:2], "hand", 0)
    protocol = replace(TINY.only(["series"]), retries=1, courses={"spectrogram": Course(2, 2)})
    results = experiments.reproduce(protocol, tmp_path, data.of_dataset("mine", clips, "hand", 0))
    [facts], row = results["data"], results["experiments"]["series"]["spectrogram"]
    assert (facts["name"], facts["simulated"], len(facts["tested"])) == ("mine", False, 1)
    assert (row["updates"], row["gestures"]) == (4, 4)


def test_the_full_protocol_is_the_papers():
    rows = {
        (row.experiment, row.name): row.jobs
        for row in experiments.plan(replace(FULL, repeats=1, series_repeats=1), None)
    }

    def tested(job):
        return {job.data.clips[index].person for index in job.tested}

    assert [len(tested(job)) for job in rows["accuracy", "cnn3d-lstm-aoa"]] == [1] * 20
    assert [len(rows["points", str(count)]) for count in range(1, 41)] == [5 * 20] * 40
    [job] = rows["streaming", "cube"]
    assert [len(tested(job) & set(people)) for people in job.data.groups.values()] == [2, 2]
    assert len({(jobs[0].tested, jobs[0].variation) for key, jobs in rows.items() if key[0] == "streaming"}) == 1
    job, *repeats = rows["series", "series"]
    assert (len(repeats), len(tested(job)), len(job.data.people), len(job.data.clips[0].labels)) == (9, 2, 8, 10)
    assert all(set(protocol.courses) == {STREAM, *WINDOW_METHODS} for protocol in (QUICK, DEFAULT, FULL))


def test_the_published_rows_agree_with_their_own_averages():
    tables = published.PUBLISHED
    streamed = [group[key] for group in tables["streaming"].values() for key in ("precision", "recall")]
    for row in *tables["accuracy"].values(), *streamed:
        assert sum(row[name] for name in published.GESTURES) / 12 == pytest.approx(row["all"], abs=2e-4)


@pytest.mark.parametrize(
    ("accuracies", "wanted"),
    [
        ([0.4, 0.7, 0.9, 0.9, 0.89, 0.91], True),
        ([0.4, 0.5, 0.6, 0.7, 0.8, 0.9], False),
        ([0.1] * 6, False),
        ([0.9] * 2, False),
    ],
)
def test_convergence_is_a_plateau_above_chance_before_the_rate_falls(accuracies, wanted):
    checks = [Check(0, 1, accuracy, 1) for accuracy in accuracies] + [Check(0, 1, accuracies[-1], 0.1)] * 9
    assert converged(checks, 12) is wanted


def verdicts(hold, **changes):
    """Of made-up results in which every claim holds, or none does."""

    def row(accuracy=0.9, errors=10, **more):
        gestures = dict.fromkeys(["swipe_left", "swipe_right", "circle_cw", "circle_ccw"], accuracy)
        facts = {"accuracy": accuracy, "per_gesture": gestures, "scores": {"all": {"false": 0, "missed": errors}}}
        return {"converged": True, "gestures": 480} | facts | more | changes

    faults = {"cross": (20 * hold, 0), "pinch": (0, 20 * hold), "push": (0, 0)}
    tails = {name: {"gestures": 40, "split": split, "missed": missed} for name, (split, missed) in faults.items()}
    tables = {
        "accuracy": {"cnn3d-lstm-aoa": row(), "cnn3d-lstm": row(0.6 if hold else 0.85)},
        "points": {"5": row(0.8 if hold else 0.9), "25": row(), "40": row()},
        "groups": {"careful": row(), "untaught": row(0.85 if hold else 0.9)},
        "series": {"series": row(0.89 if hold else 0.8), "spectrogram": row()},
        "streaming": {"cube": row(errors=40, tails=tails), "series": row(errors=20 if hold else 19), STREAM: row()},
    }
    return {finding["verdict"] for finding in judge({"protocol": {"evidence": True}, "experiments": tables})}


def test_findings_hold_fail_or_lack_support():
    assert verdicts(True) == {"holds"}
    assert verdicts(False) == {"fails"}
    assert verdicts(True, converged=False) == verdicts(False, gestures=50) == {"unsupported"}
