"""The MQTT topics and messages of one sensor, as Home Assistant expects them."""

import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import quote

from radargest.recording import Event


def topic_id(text: str) -> str:
    """The text in the characters that a discovery topic allows. Different texts stay different.

    >>> topic_id("swipe_left"), topic_id("on/off")
    ('swipe_left', 'on_off-42ceee39')
    """
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", text)
    return text if plain == text else f"{plain}-{zlib.crc32(text.encode()):08x}"


def event_message(event: Event) -> str:
    return json.dumps(
        {"event_type": event.gesture, "confidence": round(event.confidence, 4), "time_s": round(event.time_s, 6)},
        allow_nan=False,
    )


@dataclass(frozen=True)
class Topics:
    name: str
    prefix: str

    @property
    def node(self) -> str:
        return f"radargest_{self.name}"

    @property
    def events(self) -> str:
        return f"radargest/{self.name}/event"

    @property
    def availability(self) -> str:
        return f"radargest/{self.name}/status"

    @property
    def birth(self) -> str:
        """Where Home Assistant says that it has started."""
        return f"{self.prefix}/status"

    def trigger(self, identifier: str) -> str:
        return f"{self.prefix}/device_automation/{self.node}/{identifier}/config"

    def discovery(self, gestures: Sequence[str]) -> dict[str, str]:
        """By topic, the messages that describe an event entity, and a device trigger for each gesture."""
        release = version("radargest")
        shared = {
            "device": {"identifiers": [self.node], "name": f"Radar {self.name}", "sw_version": release},
            "origin": {"name": "radargest", "sw_version": release},
        }
        configs: dict[str, dict[str, object]] = {
            f"{self.prefix}/event/{self.node}/gesture/config": {
                "name": "Gesture",
                "unique_id": f"{self.node}_gesture",
                "state_topic": self.events,
                "event_types": list(gestures),
                "availability_topic": self.availability,
                "icon": "mdi:gesture-swipe",
            }
        }
        for gesture in gestures:
            configs[self.trigger(topic_id(gesture))] = {
                "automation_type": "trigger",
                "type": "gesture",
                "subtype": gesture,
                "topic": self.events,
                # Both sides are escaped, so that a name with braces is never read as a template.
                "value_template": "{{ value_json.event_type | urlencode }}",
                "payload": quote(gesture),
            }
        return {topic: json.dumps(config | shared) for topic, config in configs.items()}
