import json

import pytest


def test_a_trained_method_is_an_ordinary_model(run):
    run("simulate", "set", "--gestures", "push,pull", "--people", 2, "--repeats", 2)
    status, out, _ = run(
        "train", "set", "--method", "series", "--field-of-view", 0.1, 0.8, "--updates", 2, "--out", "m"
    )
    assert (status, "held out" in out) == (0, True)
    facts = json.loads(run("info", "m", "--json")[1])
    assert (facts["method"], facts["window"]["field_of_view_m"]) == ("series", [0.1, 0.8])
    assert "short_frames" in run("info", "m")[1]
    assert json.loads(run("evaluate", "set", "--model", "m", "--json")[1])["labels"] == 8


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train set --out m --method cubes", "choose from stream, cube"),
        ("train --out m --method cube", "give a dataset"),
        ("train set --out m --method cube --field-of-view 0 1", "--method series"),
        ("reproduce --out r --quick --full", "not both"),
        ("reproduce --out r --only speed", "choose from accuracy"),
        ("reproduce --out r --model arm", "--dataset"),
        ("reproduce --out r --dataset missing", "missing"),
    ],
)
def test_mistakes_are_named_and_write_nothing(line, message, run, tmp_path):
    status, _, err = run(*line.split())
    assert (status, message in err, list(tmp_path.iterdir())) == (2, True, [])
