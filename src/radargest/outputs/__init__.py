"""Where events go: an MQTT broker, the keyboard, commands.

with Dispatcher(build_outputs(load_settings("listen.toml")), recognizer.gestures) as dispatcher:
    dispatcher.send(event)
"""

from radargest.outputs.command import Command
from radargest.outputs.dispatch import Dispatcher, Output
from radargest.outputs.keys import Keys
from radargest.outputs.settings import Settings, load_settings

__all__ = ["Dispatcher", "Output", "Settings", "build_outputs", "load_settings"]


def build_outputs(settings: Settings) -> list[Output]:
    """The outputs that the settings ask for, checked as far as can be without sending anything."""
    outputs: list[Output] = [Command(gesture, arguments) for gesture, arguments in settings.commands.items()]
    if settings.keys:
        outputs.append(Keys(settings.keys))
    if settings.mqtt:
        from radargest.outputs.mqtt import Mqtt

        outputs.append(Mqtt(settings.mqtt))
    return outputs
