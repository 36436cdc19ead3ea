from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radargest import RadargestError
from radargest.outputs import load_settings
from radargest.outputs.settings import MAX_BYTES, Broker

EXAMPLES = Path(__file__).parents[2] / "examples"
WHOLE = """max_age_s = 2
[mqtt]
broker = "mqtts://radar@broker.example"
ca_file = "ca.pem"
[keys]
push = "space"
swipe_up = "up"
[commands]
all = ["./log", "{gesture}"]
"big wave" = ["mpc", "./next"]
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "listen.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(tmp_path / "listen.toml")

    return load


def test_paths_start_at_the_file(load, tmp_path):
    settings = load(WHOLE)
    assert settings.mqtt.ca_file == str(tmp_path / "ca.pem")
    assert settings.commands == {"all": [str(tmp_path / "log"), "{gesture}"], "big wave": ["mpc", "./next"]}
    assert settings.gestures == ("push", "swipe_up", "big wave")


def test_as_notepad_saves_it(load):
    assert load("\ufeff" + WHOLE.replace("\n", "\r\n")) == load(WHOLE)


def test_an_empty_file_asks_for_nothing(load):
    settings = load("")
    assert (settings.mqtt, settings.keys, settings.commands) == (None, {}, {})


def test_options_override_entry_by_entry(load):
    settings = load(WHOLE).updated({"keys": {"push": "b"}, "mqtt": {"name": "desk"}})
    assert (settings.keys, settings.max_age_s) == ({"push": "b", "swipe_up": "up"}, 2)
    assert (settings.mqtt.name, settings.mqtt.broker) == ("desk", "mqtts://radar@broker.example")


@pytest.mark.parametrize("name", ["listen.toml", "slides.toml"])
def test_the_examples_load(name):
    assert "swipe_right" in load_settings(EXAMPLES / name).gestures


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[keys]\npush = space", "not valid TOML.*line 2"),
        ("[key]\npush = 'a'", "'key' is not one of .*keys"),
        ("mqtt = 'broker.example'", "mqtt: give a table"),
        ("[mqtt]\nname = 'desk'", "mqtt.broker is missing"),
        ("[mqtt]\nbroker = 'b'\nname = 'a/#'", "mqtt.name: .*A-Za-z"),
        ("[mqtt]\nbroker = 'b'\ndiscovery_prefix = 'a/+'", "mqtt.discovery_prefix"),
        ("[mqtt]\nbroker = 'b'\nca_file = 'ca.pem'", "mqtts://"),
        ("[commands]\npush = 'mpc next'", "give it as a list"),
        ("[commands]\npush = []", "commands.push"),
        ('[commands]\npush = ["a\\u0000"]', "commands.push"),
        ("max_age_s = nan", "max_age_s"),
        ("format_version = 2", "format_version"),
        (WHOLE.encode("utf-16"), "save it as UTF-8"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("#" * (MAX_BYTES + 1), "past the limit", id="long"),
    ],
)
def test_a_mistake_names_the_file_and_its_cause(load, content, cause):
    with pytest.raises(RadargestError, match=f"listen.toml: .*{cause}"):
        load(content)


@pytest.mark.parametrize(
    "entry",
    [
        "broker = 'b'\npassword = 's3cret'",
        "broker = 'mqtt://me:s3cret@b'",
        "broker = 'me:s3cret/x@b'",
        "broker = 'mqtt://me:s3cret://x@b'",
    ],
)
def test_a_misplaced_password_is_refused_and_not_repeated(load, entry):
    with pytest.raises(RadargestError, match="RADARGEST_MQTT_PASSWORD") as refusal:
        load(f"[mqtt]\n{entry}")
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "parts", "local"),
    [
        ("broker.example", ("broker.example", 1883, False, None), False),
        ("MQTTS://me%40home@LocalHost:99/", ("localhost", 99, True, "me@home"), True),
        ("[::1]:1884", ("::1", 1884, False, None), True),
        ("127.0.0.1.example", ("127.0.0.1.example", 1883, False, None), False),
        ("192.0.2.1", ("192.0.2.1", 1883, False, None), False),
    ],
)
def test_addresses(url, parts, local):
    assert (Broker.parse(url), Broker.parse(url).local) == (parts, local)


@pytest.mark.parametrize("url", ["", "mqtt://", "http://b", "b:0", "b:70000", "b/topic", "a..b", "a b", "[::1"])
def test_bad_addresses(url):
    with pytest.raises(RadargestError, match=r"give mqtt://"):
        Broker.parse(url)


@given(st.integers(0, len(WHOLE)), st.integers(0, 20), st.text(max_size=8))
def test_a_damaged_file_gives_settings_or_our_error(load, start, length, text):
    with suppress(RadargestError):
        assert load(WHOLE[:start] + text + WHOLE[start + length :]).max_age_s > 0


@given(st.text("ab1:/@.[]%?# \n", max_size=12))
def test_any_address_is_usable_or_refused(url):
    with suppress(RadargestError):
        broker = Broker.parse(url)
        assert broker.host and 0 < broker.port < 2**16
