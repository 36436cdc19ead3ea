import json
import re
import signal
from urllib.parse import quote

import pytest
from servers import PATIENCE_S, until

from radargest import Event, RadargestError
from radargest.outputs import Dispatcher, Settings, build_outputs, mqtt
from radargest.outputs.settings import PASSWORD_VARIABLE

EVENTS, STATUS = "radargest/desk/event", "radargest/desk/status"
ENTITY = "homeassistant/event/radargest_desk/gesture/config"
LOGIN = "radar", "s3cret: /@é"
NEARLY_STALE_S = PATIENCE_S - 0.2


@pytest.fixture
def publisher(monkeypatch):
    monkeypatch.setattr(mqtt, "RETRY_S", (0.05, 0.05))
    started = []

    def start(address, gestures=("push", "swipe_left"), **options):
        settings = Settings().updated({"mqtt": {"broker": address, "name": "desk", **options}})
        started.append(Dispatcher(build_outputs(settings), gestures, PATIENCE_S))
        return started[-1]

    yield start
    for dispatcher in started:
        dispatcher.close(PATIENCE_S)


def event(gesture):
    return Event(1.5, gesture, 0.875)


def heard(subscriber):
    return [json.loads(message)["event_type"] for message in subscriber.on(EVENTS)]


def test_case_14_a_restart_of_the_publisher_repeats_nothing(broker, publisher):
    early = broker.start().subscribe()
    first = publisher(broker.address)
    first.send(event("push"))
    first.close(PATIENCE_S)
    until(lambda: early.on(STATUS) == ["online", "offline"])
    assert json.loads(*early.on(EVENTS)) == {"event_type": "push", "confidence": 0.875, "time_s": 1.5}

    second = publisher(broker.address)
    until(lambda: len(early.on(STATUS)) == 3)
    late = broker.subscribe()
    second.send(event("swipe_left"))
    until(lambda: "swipe_left" in heard(early) and "swipe_left" in heard(late))
    assert (heard(early), heard(late)) == (["push", "swipe_left"], ["swipe_left"])


def test_case_15_a_late_subscriber_and_a_restarted_broker_get_discovery(broker, publisher, caplog):
    early = broker.start().subscribe()
    dispatcher = publisher(broker.address)
    until(lambda: early.on(STATUS))
    before = broker.subscribe().retained()
    assert (before[STATUS], len(before)) == ("online", 4)
    entity = json.loads(before[ENTITY])
    assert (entity["state_topic"], entity["availability_topic"]) == (EVENTS, STATUS)
    assert entity["event_types"] == ["push", "swipe_left"]
    assert entity["unique_id"] and entity["device"]["identifiers"] and entity["origin"]["name"]

    broker.stop()
    until(lambda: "connection lost" in caplog.text)
    dispatcher.send(event("push"), NEARLY_STALE_S)
    until(lambda: "dropped push" in caplog.text)
    after = broker.start().subscribe()
    dispatcher.send(event("swipe_left"))
    assert until(lambda: heard(after)) == ["swipe_left"]
    assert broker.subscribe().retained() == before


def test_a_broker_that_starts_later_is_found(broker, publisher, caplog):
    publisher(broker.address)
    until(lambda: "cannot connect" in caplog.text)
    subscriber = broker.start().subscribe()
    assert until(lambda: subscriber.on(STATUS)) == ["online"]
    assert caplog.text.count("cannot connect") == 1


def test_a_gesture_is_not_left_in_the_socket_of_a_frozen_broker(broker, publisher, caplog):
    subscriber, dispatcher = broker.start().subscribe(), publisher(broker.address)
    until(lambda: subscriber.on(STATUS))
    broker.signal(signal.SIGSTOP)
    dispatcher.send(event("push"), NEARLY_STALE_S)
    until(lambda: "dropped push" in caplog.text)
    broker.signal(signal.SIGCONT)
    dispatcher.send(event("swipe_left"))
    assert until(lambda: heard(subscriber)) == ["swipe_left"]


def test_home_assistant_is_told_again_when_it_starts(broker, publisher):
    subscriber = broker.start().subscribe()
    publisher(broker.address, discovery_prefix="home/ha").send(event("push"))
    until(lambda: heard(subscriber))
    subscriber.client.publish("home/ha/status", "online")
    until(lambda: len(subscriber.on(STATUS)) == 2)
    assert len(subscriber.on(ENTITY.replace("homeassistant", "home/ha"))) == 2


def test_triggers_follow_the_gestures_whatever_their_names(broker, publisher):
    subscriber = broker.start().subscribe()
    first = publisher(broker.address, ["old"])
    until(lambda: subscriber.on(STATUS))
    first.close(PATIENCE_S)
    names = ["a/b", "a#b", "a_b", "挥手", "{{ 7 * 7 }}"]
    publisher(broker.address, names)
    until(lambda: "" in subscriber.on("homeassistant/device_automation/radargest_desk/old/config"))
    pattern = r"homeassistant/device_automation/radargest_desk/[A-Za-z0-9_-]+/config"
    triggers = [json.loads(text) for topic, text in broker.subscribe().retained().items() if re.match(pattern, topic)]
    assert {trigger["subtype"]: trigger["payload"] for trigger in triggers} == {name: quote(name) for name in names}
    assert len(triggers) == len(names)


def test_discovery_can_be_left_out(broker, publisher):
    subscriber = broker.start().subscribe()
    publisher(broker.address, discovery=False).send(event("push"))
    until(lambda: heard(subscriber))
    assert broker.subscribe().retained() == {STATUS: "online"}


def test_tls_and_a_password(broker, publisher, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, LOGIN[1])
    subscriber = broker.start(LOGIN, tls=True).subscribe()
    publisher(f"mqtts://radar@{broker.address}", ca_file=str(broker.ca_file)).send(event("push"))
    assert until(lambda: heard(subscriber)) == ["push"]


@pytest.mark.parametrize(
    ("address", "trusted", "told"),
    [
        ("mqtts://radar@127.0.0.1", False, "not trusted"),
        ("mqtts://radar@127.1", True, "not trusted"),  # the same broker, by a name that its certificate lacks
        (
            "mqtts://stranger@127.0.0.1",
            True,
            f"refused us (Not authorized); check USER@ in its address and {PASSWORD_VARIABLE}",
        ),
        ("mqtt://radar@127.0.0.1", False, "whether it wants mqtts://"),
    ],
)
def test_a_failed_connection_names_its_cause(broker, publisher, monkeypatch, caplog, address, trusted, told):
    monkeypatch.setenv(PASSWORD_VARIABLE, LOGIN[1])
    broker.start(LOGIN, tls=True)
    publisher(f"{address}:{broker.port}", ca_file=str(broker.ca_file) if trusted else None)
    until(lambda: told in caplog.text)
    assert LOGIN[1] not in caplog.text
    assert STATUS not in broker.subscribe().retained()


def test_a_password_leaves_the_machine_unencrypted_only_when_allowed(broker, publisher, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, LOGIN[1])
    subscriber = broker.start(LOGIN).subscribe()
    remote = f"radar@127.1:{broker.port}"  # our own broker, spelt so that it is not known to be local
    with pytest.raises(RadargestError, match="unencrypted; use mqtts://"):
        publisher(remote)
    with pytest.raises(RadargestError, match="no user"):
        publisher(broker.address)
    publisher(remote, allow_unencrypted_password=True).send(event("push"))
    assert until(lambda: heard(subscriber)) == ["push"]


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), ("text", "holds no certificate")])
def test_a_bad_ca_file(broker, publisher, tmp_path, content, cause):
    if content:
        (tmp_path / "ca.pem").write_text(content)
    with pytest.raises(RadargestError, match=f"ca.pem: {cause}"):
        publisher(f"mqtts://{broker.address}", ca_file=str(tmp_path / "ca.pem"))
