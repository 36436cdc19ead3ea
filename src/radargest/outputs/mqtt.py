"""Publishes gestures to an MQTT broker, and keeps the connection and Home Assistant's discovery alive."""

import os
import socket
import ssl
import sys
import threading
import time
from collections.abc import Callable, Sequence

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from radargest.errors import RadargestError
from radargest.formats.reporting import about
from radargest.outputs.dispatch import Output, Undelivered, require_fresh
from radargest.outputs.home_assistant import Topics, event_message, topic_id
from radargest.outputs.settings import PASSWORD_VARIABLE, Broker, MqttSettings
from radargest.recording import Event

KEEPALIVE_S = 15
RETRY_S = 1, 15
"""The first and the longest wait between attempts to connect."""


class Mqtt(Output):
    """Everything goes at QoS 0 in a clean session, so that neither side keeps a gesture to send later."""

    def __init__(self, settings: MqttSettings):
        self._broker = broker = Broker.parse(settings.broker)
        self.name = f"MQTT broker {broker.host}:{broker.port}"
        name = settings.name or topic_id(socket.gethostname().partition(".")[0])
        self._topics, self._discoverable = Topics(name, settings.discovery_prefix), settings.discovery
        self._discovery: dict[str, str] = {}
        self._changed = threading.Condition()
        self._online, self._answered = False, 0
        self._refused = self._closing = False

        # With a fixed id, a restart replaces its dead connection, whose will would otherwise follow our "online".
        self._client = client = Client(CallbackAPIVersion.VERSION2, client_id=self._topics.node)
        password = _password(settings)
        if broker.username:
            client.username_pw_set(broker.username, password)
        if broker.tls:
            client.tls_set_context(_tls(settings.ca_file))
        client.will_set(self._topics.availability, "offline", retain=True)
        client.reconnect_delay_set(*RETRY_S)
        client.on_connect, client.on_connect_fail = self._on_connect, self._on_connect_fail
        client.on_disconnect, client.on_message = self._on_disconnect, self._on_message
        client.on_unsubscribe = self._on_unsubscribe

    def open(self, gestures: Sequence[str]) -> None:
        self._discovery = self._topics.discovery(gestures) if self._discoverable else {}
        self._client.connect_async(self._broker.host, self._broker.port, KEEPALIVE_S)
        self._client.loop_start()

    def send(self, event: Event, deadline_s: float) -> None:
        self._wait(lambda: self._online, deadline_s, "not connected")
        # TCP would hold the gesture through a stall and deliver it afterwards, so first have the broker answer
        # something that does no harm when late.
        _, question = self._client.unsubscribe(self._topics.events)
        self._wait(lambda: self._answered == question, deadline_s, "no answer in time")
        require_fresh(deadline_s)
        if self._client.publish(self._topics.events, event_message(event)).rc:
            raise Undelivered("not connected")

    def close(self) -> None:
        with self._changed:
            self._closing = True
        self._client.publish(self._topics.availability, "offline", retain=True)  # a clean exit fires no will
        self._client.disconnect()
        self._client.loop_stop()

    def _wait(self, ready: Callable[[], bool], deadline_s: float, otherwise: str) -> None:
        with self._changed:
            if not self._changed.wait_for(ready, deadline_s - time.monotonic()):
                raise Undelivered(otherwise)

    def _announce(self) -> None:
        with self._changed:
            if not self._closing:  # "offline" must be the last word
                for topic, message in (self._discovery | {self._topics.availability: "online"}).items():
                    self._client.publish(topic, message, retain=True)

    def _on_connect(self, client: Client, _data: object, _flags: object, reason: ReasonCode, *_: object) -> None:
        self._refused = reason.is_failure
        if self._refused:
            self.say(f"refused us ({reason}); check USER@ in its address and {PASSWORD_VARIABLE}. Retrying")
            return
        self._announce()
        if self._discoverable:
            client.subscribe([(self._topics.birth, 0), (self._topics.trigger("+"), 0)])
        with self._changed:
            self._online = True
            self._changed.notify_all()
        self.say(f"connected; gestures go to {self._topics.events}")

    def _on_connect_fail(self, *_: object) -> None:
        error = sys.exception()  # paho calls this while it handles the error, and does not pass it
        if isinstance(error, ssl.SSLCertVerificationError):
            advice = "use the host name on its certificate, and give its CA as --mqtt-ca or ca_file"
            self.say(f"not trusted ({error.verify_message}); {advice}. Retrying")
        else:
            cause = getattr(error, "strerror", None) or error
            self.say(f"cannot connect ({cause}); check that it runs, its port, and mqtt:// or mqtts://. Retrying")

    def _on_disconnect(self, *_: object) -> None:
        if self._closing or self._refused:
            return
        was_online, self._online = self._online, False
        if was_online:
            self.say(f"connection lost; if this repeats, another listener is also named {self._topics.name}. Retrying")
        else:
            self.say("hung up on us; check its port, and whether it wants mqtts://. Retrying")

    def _on_message(self, client: Client, _data: object, message: MQTTMessage) -> None:
        if message.topic == self._topics.birth:
            if message.payload == b"online":
                self._announce()
        elif message.retain and message.topic not in self._discovery:
            client.publish(message.topic, retain=True)  # deletes the trigger of a gesture that an earlier run had

    def _on_unsubscribe(self, _client: Client, _data: object, question: int, *_: object) -> None:
        with self._changed:
            self._answered = question
            self._changed.notify_all()


def _password(settings: MqttSettings) -> str | None:
    broker, password = Broker.parse(settings.broker), os.environ.get(PASSWORD_VARIABLE) or None
    if password and not broker.username:
        raise RadargestError(f"{PASSWORD_VARIABLE} is set but no user is; put USER@ before the broker's host")
    if password and not (broker.tls or broker.local or settings.allow_unencrypted_password):
        raise RadargestError(
            f"the password would cross the network to {broker.host} unencrypted; use mqtts://, or on a network that "
            "you trust give --mqtt-allow-unencrypted-password (in the file, allow_unencrypted_password = true)"
        )
    return password


def _tls(ca_file: str | None) -> ssl.SSLContext:
    if not ca_file:
        return ssl.create_default_context()
    with about(ca_file):
        try:
            return ssl.create_default_context(cafile=os.path.expanduser(ca_file))  # noqa: PTH111
        except ssl.SSLError:
            raise RadargestError("holds no certificate; give the broker's CA as a PEM file") from None
