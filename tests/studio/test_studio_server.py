"""What the server refuses, and what it keeps, without a browser."""

import json
import math
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest
from outputs.servers import PATIENCE_S, until
from studios import five, serving, write_five
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import radargest
from radargest.formats import write_points
from radargest.formats.dataset import open_dataset
from radargest.learning.evaluation import evaluate
from radargest.simulation.sensors import as_point_sensor
from radargest.studio.server import Server, token_for


def ask(feed):
    feed.send("")
    return json.loads(feed.recv(PATIENCE_S))


def test_other_sites_are_refused(studio):
    own = f"http://{studio.address}"
    assert "frame-ancestors 'none'" in studio.request("/").getheader("content-security-policy")
    assert studio.request("/api/models", headers={"Host": "localhost:9000"}).status == 200  # as through an SSH tunnel
    for headers in (
        {"Host": "other.invalid"},
        {"Host": "localhost.other.invalid", "Origin": "http://localhost.other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert studio.request("/api/tuning", {"sensitivity": 1}, headers).status == 403
    assert studio.session.live.setup.sensitivity == 0
    assert studio.request("/api/tuning", {"sensitivity": 1}, {"Origin": own}).status == 200
    assert studio.request("/api/tuning", {}, {"Content-Length": str(2**21)}).status == 413

    with pytest.raises(InvalidStatus, match="403"), studio.feed(origin="http://other.invalid"):
        pass
    with studio.feed(origin=own) as feed:
        assert ask(feed)["state"]["setup"]["sensitivity"] == 1


def test_only_loopback_needs_no_token(tmp_path):
    assert (token_for("127.0.0.1"), token_for("::1")) == (None, None)
    token = token_for("0.0.0.0")
    assert len(token) > 20
    assert token != token_for("0.0.0.0")
    with serving(tmp_path, token=token) as studio:
        assert studio.url.endswith(f"/?token={token}")
        assert {studio.request(path).status for path in ("/", "/api/models", "/?token=%C3%A9", "/?token=")} == {403}
        with pytest.raises(InvalidStatus, match="403"), studio.feed():
            pass
        cookie = studio.request(f"/?token={token}").getheader("set-cookie")
        assert "HttpOnly" in cookie
        headers = {"Cookie": cookie.split(";")[0]}
        assert studio.request("/api/models", headers=headers | {"Host": "pi.invalid"}).status == 200
        assert studio.request("/api/models", headers=headers | {"Origin": "http://other.invalid"}).status == 403
        with studio.feed(additional_headers=headers) as feed:
            assert ask(feed)["state"]["device"]["name"] == "sim"


def test_it_stays_in_its_folder(studio, tmp_path):
    outside = write_five(tmp_path / "outside")
    radargest.load_model().save(outside.with_name("other.rgm"))
    before = {path: path.stat().st_mtime_ns for path in outside.parent.iterdir()}
    for name in "link", "takes", "models", "recordings":
        (studio.root / name).symlink_to(outside.parent)
    stroke = {"gesture": "push", "start_s": 0, "end_s": 1}
    answers = [studio.get("takes"), studio.post("models/save", name="a"), studio.post("recorder/start")]
    for name in "../outside/five.npy", str(outside), "link/five.npy", "a\0b":
        answers += [studio.get("review", file=name), studio.post("review/labels", file=name, add=[stroke])]
        answers += [
            studio.post("takes/drop", file=name),
            studio.post("models/use", name=name.replace("five.npy", "other.rgm")),
        ]
    assert all("outside the studio's folder" in answer["error"] for answer in answers), answers
    assert (studio.get("recordings")["files"], "other" in str(studio.get("models"))) == ([], False)
    assert {path: path.stat().st_mtime_ns for path in outside.parent.iterdir()} == before


def test_bad_requests_say_why(studio):
    write_five(studio.root / "set")
    (studio.root / "empty.npy").touch()
    (studio.root / "broken.rgm").write_text("no zip")
    before = (studio.root / "set/labels.csv").read_bytes()

    def label(**changes):
        stroke = {"gesture": "push", "start_s": 0, "end_s": 1} | changes
        return studio.post("review/labels", file="set/five.npy", add=[stroke])

    for answer, words in (
        (studio.get("review", file="empty.npy"), "the file is empty"),
        (studio.get("review", file="gone.npy"), "no such file"),
        (studio.get("review/track", file="set/five.npy", start_s=0, end_s=1e9), "at a time"),
        (studio.post("models/use", name="broken.rgm"), "not a whole radargest model"),
        (studio.post("tuning", sensitivity=2), "from -1 to 1"),
        (studio.post("tuning", switches={"wink": True}), "no gesture 'wink'"),
        (studio.post("takes/record", gesture="All"), "cannot be named"),
        (studio.post("takes/record", gesture="a\nb"), "on one line"),
        (studio.post("takes/record", gesture="wink"), "cannot simulate"),
        (studio.post("takes/drop", file="set/five.npy"), "not one of the takes"),
        (studio.post("training/start", name="mine"), "no takes yet"),
        (label(start_s=math.nan), "finite"),
        (label(start_s=2), "is before start_s"),
        (label(gesture=" "), "give a name"),
    ):
        assert words in answer["error"]
    assert (studio.root / "set/labels.csv").read_bytes() == before
    assert studio.session.live.setup.name == "hand"


def test_a_stalled_tab_holds_nothing_up_and_catches_up_in_one_message(studio):
    live = studio.session.live
    until(lambda: live.ticks)
    with studio.feed() as stalled, studio.feed() as other:
        last_s = ask(stalled)["ticks"][-1]["step"][0]
        times_s = []
        while not times_s or times_s[-1] < last_s + 3:
            times_s += [tick["step"][0] for tick in ask(other)["ticks"]]
        assert (np.diff(times_s) > 0).all()
        with pytest.raises(TimeoutError):
            stalled.recv(0)
        message = ask(stalled)
    assert message["ticks"][0]["step"][0] > last_s
    assert message["ticks"][-1]["step"][0] >= times_s[-1]
    assert "setup" not in message["state"]
    until(lambda: not live.listeners)


def test_a_countdown_can_be_stopped_and_there_is_one_at_a_time(tmp_path):
    with serving(tmp_path, frame_s=0.03) as studio:
        assert studio.post("takes/record", gesture="push", count=20) is None
        assert "under way" in studio.post("calibrate")["error"]
        assert "following the countdown" in studio.post("perform", gesture="pull")["error"]
        studio.post("prompt/dismiss")
        until(lambda: studio.session.coach.prompt is None)
        tick = studio.session.live.ticks[-1].number
        until(lambda: studio.session.live.ticks[-1].number > tick)


def test_a_take_is_not_a_gesture_that_was_asked_for_before(studio):
    for _ in range(2):
        studio.post("perform", gesture="pull")
    studio.post("takes/record", gesture="next", count=1, acted="swipe_right")
    until(lambda: studio.session.coach.prompt["stage"] == "finished")
    (clip,), done = open_dataset(studio.root / "takes"), studio.session.live.sensor.performer.labels
    assert [label.gesture for label in done if label.end_s > clip.load().times_s[0]] == ["swipe_right"]
    assert clip.labels[0].start_s == pytest.approx(done[-1].start_s, abs=0.5)


def test_what_is_recorded_of_sim_is_labelled_and_scores_as_evaluate_does(studio):
    studio.post("recorder/start")
    until(lambda: studio.session.recorder.status["seconds"] >= 8)
    studio.post("recorder/stop")
    (file,) = studio.get("recordings")["files"]
    result, clips = studio.get("review/score", file=file), open_dataset((studio.root / file).parent)
    assert result["score"]["right"] >= 1
    assert result["score"]["confusion"] == evaluate(clips, radargest.load_model()).confusion


def test_an_edit_from_a_tab_that_is_behind_keeps_the_other_tabs_work(studio):
    write_five(studio.root / "set")
    first, second, *_ = studio.get("review", file="set/five.npy")["labels"]
    studio.post("review/labels", file="set/five.npy", remove=[first], add=[first | {"gesture": "=1+1"}])
    assert "changed elsewhere" in studio.post("review/labels", file="set/five.npy", remove=[first])["error"]
    assert studio.post("review/labels", file="set/five.npy", remove=[second])["removed"] == [second]
    (clip,) = open_dataset(studio.root / "set")
    assert (clip.person, [label.gesture for label in clip.labels[:2]]) == ("ada", ["=1+1", "swipe_right"])


def test_a_replayed_point_sensor_without_elevation(tmp_path):
    write_points(path := tmp_path / "ti.csv", as_point_sensor(five()[0], np.random.default_rng(0), has_z=False))
    with serving(tmp_path, path, frame_s=0) as studio, studio.feed() as feed:
        until(lambda: studio.session.live.ended)
        message = ask(feed)
        assert "has ended" in message["state"]["ended"]
        assert any("no elevation" in hint for hint in message["state"]["health"]["hints"])
        assert {"swipe_up", "push"} & {g["name"] for g in message["state"]["setup"]["gestures"] if g["visible"]} == {
            "push"
        }
        assert min(tick["step"][1] or 9 for tick in message["ticks"]) < 0.4
        push = five()[1][0]
        track = studio.get("review/track", file="ti.csv", start_s=push.start_s, end_s=push.end_s)
        assert np.mean([row[2] for row in track]) < -0.1
        assert studio.get("review/image", file="ti.csv", time_s=push.end_s - 0.2)["image"].strip("A=")
        assert "has ended" in studio.post("calibrate")["error"]


def test_training_can_be_stopped_and_leaves_nothing(studio):
    write_five(studio.root / "takes")
    studio.post("training/start", name="mine")
    assert "being trained" in studio.post("training/start", name="mine")["error"]
    studio.post("training/stop")
    until(lambda: studio.session.trainer.status is None)
    assert not any((studio.root / "models").iterdir())


def test_a_port_that_is_taken():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(radargest.RadargestError, match="another --port"),
    ):
        Server(port=taken.getsockname()[1])


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_the_command_prints_its_link_and_stops_at_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "radargest", "studio", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with connect(f"ws{url[4:]}api/feed", proxy=None, open_timeout=PATIENCE_S) as feed:
                assert ask(feed)["state"]["device"]["name"] == "sim"
                process.send_signal(signal.SIGINT)
                assert (process.wait(PATIENCE_S), process.stderr.read()) == (0, "")
        finally:
            process.kill()
    assert not any(tmp_path.iterdir())
