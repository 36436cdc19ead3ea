"""What `listen` does with gestures, as a TOML file gives it."""

import ipaddress
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from radargest.errors import RadargestError
from radargest.formats.reporting import StrPath, about
from radargest.formats.schema import Positive, validate
from radargest.outputs.dispatch import MAX_AGE_S

PASSWORD_VARIABLE = "RADARGEST_MQTT_PASSWORD"
ALL = "all"
"""In place of a gesture's name: every gesture that is reported."""
MAX_BYTES = 2**16

_NO_PASSWORD = f"a password belongs in the environment variable {PASSWORD_VARIABLE}, and nowhere else"
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Broker(NamedTuple):
    host: str
    port: int
    tls: bool
    username: str | None

    @classmethod
    def parse(cls, url: str) -> "Broker":
        """No message repeats the address, in case it holds a password.

        >>> Broker.parse("mqtts://radar@broker.example")
        Broker(host='broker.example', port=8883, tls=True, username='radar')
        """
        url = url.strip() if "://" in url else f"mqtt://{url.strip()}"
        if ":" in url.partition("://")[2].rpartition("@")[0]:
            raise RadargestError(_NO_PASSWORD)
        try:
            parts = urlsplit(url)
            tls, host = parts.scheme == "mqtts", parts.hostname or ""
            usable = parts.scheme in ("mqtt", "mqtts") and host.encode("idna") and parts.port != 0
        except ValueError:
            usable = False
        if not usable or parts.path.strip("/") or parts.query or parts.fragment or not url.isprintable() or " " in host:
            raise RadargestError("give mqtt://[USER@]HOST[:PORT], or mqtts:// for TLS")
        return cls(host, parts.port or (8883 if tls else 1883), tls, unquote(parts.username or "") or None)

    @property
    def local(self) -> bool:
        """Whether what is sent to it stays on this machine."""
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: object) -> object:
        if not isinstance(table, dict):
            raise RadargestError("give a table, which starts with its name in [brackets]")
        if "password" in table:
            raise RadargestError(_NO_PASSWORD)
        if unknown := [key for key in table if key not in cls.model_fields]:
            raise RadargestError(f"{unknown[0]!r} is not one of {', '.join(cls.model_fields)}")
        return table


class MqttSettings(_Table):
    broker: str
    ca_file: Text | None = None
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$", max_length=64)] | None = None
    discovery: bool = True
    discovery_prefix: Annotated[str, Field(pattern=r"^[\w.-]+(/[\w.-]+)*$", max_length=200)] = "homeassistant"
    allow_unencrypted_password: bool = False

    @field_validator("broker")
    @classmethod
    def _is_address(cls, url: str) -> str:
        Broker.parse(url)
        return url

    @model_validator(mode="after")
    def _ca_needs_tls(self) -> Self:
        if self.ca_file and not Broker.parse(self.broker).tls:
            raise RadargestError("a CA file is for TLS, so start the broker's address with mqtts://")
        return self


class Settings(_Table):
    """`keys` and `commands` are by gesture."""

    format_version: Literal[1] = 1
    max_age_s: Annotated[Positive, Field(le=3600)] = MAX_AGE_S
    mqtt: MqttSettings | None = None
    keys: dict[str, str] = {}
    commands: dict[str, Annotated[list[Text], Field(min_length=1)]] = {}

    @field_validator("commands", mode="before")
    @classmethod
    def _are_lists(cls, commands: object) -> object:
        if isinstance(commands, dict) and any(isinstance(command, str) for command in commands.values()):
            raise RadargestError('no shell reads a command, so give it as a list, such as ["playerctl", "next"]')
        return commands

    @property
    def gestures(self) -> tuple[str, ...]:
        """Those that have a key or a command of their own."""
        return tuple(name for name in self.keys | self.commands if name != ALL)

    def updated(self, changes: Mapping[str, Any]) -> "Settings":
        """These settings with others, laid out as in the file, over them entry by entry."""
        document = self.model_dump()
        for key, change in changes.items():
            document[key] = (document.get(key) or {}) | change if isinstance(change, dict) else change
        return validate(Settings, document, "mend the options")


def load_settings(path: StrPath) -> Settings:
    """The settings in a TOML file. Its relative paths start at its own folder."""
    with about(path):
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise RadargestError(f"past the limit of {MAX_BYTES >> 10} kB; give listen's TOML file")
        text = content.decode("utf-8-sig")
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise RadargestError(f"not valid TOML: {error}; mend it, and put text in 'straight quotes'") from None
        return _anchored(validate(Settings, document, "mend the file"), Path(path).absolute().parent)


def _anchored(settings: Settings, folder: Path) -> Settings:
    def anchor(path: str) -> str:
        return path if path.startswith("~") else str(folder / path)

    # A program's bare name is left for the search path.
    commands = {
        gesture: [program if Path(program).name == program else anchor(program), *arguments]
        for gesture, (program, *arguments) in settings.commands.items()
    }
    ca_file = settings.mqtt and settings.mqtt.ca_file
    return settings.updated({"commands": commands} | ({"mqtt": {"ca_file": anchor(ca_file)}} if ca_file else {}))
