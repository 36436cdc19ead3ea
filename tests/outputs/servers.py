"""A real broker and a real X server, each started for a test and reachable from this machine only."""

import getpass
import os
import shutil
import socket
import subprocess
import time

import pytest

PATIENCE_S = 60
"""Only a failing test waits this long."""


def until(condition):
    """Wait for a true value, and give it."""
    end_s = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < end_s, "waited in vain"
        time.sleep(0.01)
    return value


def program(name, package):
    if path := shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])):
        return path
    reason = f"needs {name}, from Debian's package {package}"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


class Mosquitto:
    def __init__(self, folder):
        self._folder, self._program = folder, program("mosquitto", "mosquitto")
        self._process, self._subscribers = None, []
        self._login, self.ca_file = None, None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"

    def start(self, login=None, tls=False):
        lines = [f"user {getpass.getuser()}", f"listener {self.port} 127.0.0.1"]
        lines += [f"allow_anonymous {'false' if login else 'true'}", "set_tcp_nodelay true"]
        self._login = login
        if login:
            self._run(program("mosquitto_passwd", "mosquitto"), "-c", "-b", "passwords", *login)
            lines += [f"password_file {self._folder / 'passwords'}"]
        if tls:
            self.ca_file = self._folder / "ca.pem"
            request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out ca.pem"
            facts = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext keyUsage=digitalSignature,keyCertSign"
            self._run(program("openssl", "openssl"), *request.split(), *facts.split())
            lines += [f"certfile {self.ca_file}", f"keyfile {self._folder / 'key.pem'}"]
        (self._folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        log = self._folder / "mosquitto.log"
        with log.open("w") as file:
            self._process = subprocess.Popen([self._program, "-c", "mosquitto.conf"], cwd=self._folder, stderr=file)
        until(lambda: " running" in log.read_text() or self._process.poll() is not None)
        assert self._process.poll() is None, log.read_text()
        return self

    def _run(self, *words):
        subprocess.run(words, cwd=self._folder, check=True, capture_output=True)

    def signal(self, number):
        self._process.send_signal(number)

    def stop(self):
        """It forgets everything, as a broker without persistence does."""
        while self._subscribers:
            self._subscribers.pop().client.disconnect()
        if self._process:
            self._process.kill()
            self._process.wait()

    def subscribe(self):
        self._subscribers.append(subscriber := Subscriber(self.port, self._login, self.ca_file))
        return subscriber


class Subscriber:
    """Hears every topic. Once made, it has all that the broker retained."""

    def __init__(self, port, login, ca_file):
        from paho.mqtt.client import CallbackAPIVersion, Client

        self.messages = []
        self.client = client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.on_message = lambda _client, _data, message: self.messages.append(message)
        if login:
            client.username_pw_set(*login)
        if ca_file:
            client.tls_set(str(ca_file))
        client.connect("127.0.0.1", port)
        client.subscribe("#")
        client.loop_start()
        client.publish("caught-up", marker := str(id(self)))
        until(lambda: marker in self.on("caught-up"))

    def on(self, topic):
        return [message.payload.decode() for message in list(self.messages) if message.topic == topic]

    def retained(self):
        return {message.topic: message.payload.decode() for message in list(self.messages) if message.retain}


class Desktop:
    """Xvfb, with one window that has the focus."""

    def __init__(self):
        command = [program("Xvfb", "xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "64x64x8"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        with self.process.stdout as output:
            number = output.readline().strip()
        assert number, "Xvfb did not start"
        self.name = f":{number}"

        from Xlib import X
        from Xlib.display import Display

        self._display = Display(self.name)
        window = self._display.screen().root.create_window(
            0, 0, 64, 64, 0, X.CopyFromParent, event_mask=X.KeyPressMask | X.KeyReleaseMask
        )
        window.map()
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self._display.change_keyboard_control(auto_repeat_mode=X.AutoRepeatModeOff)
        self._display.sync()

    def presses(self):
        """What the window got since the last call: ("down" or "up", key symbol), of real presses only."""
        from Xlib import X

        self._display.sync()
        events = [self._display.next_event() for _ in range(self._display.pending_events())]
        return [
            ("down" if event.type == X.KeyPress else "up", self._display.keycode_to_keysym(event.detail, 0))
            for event in events
            if event.type in (X.KeyPress, X.KeyRelease) and not event.send_event
        ]

    def stop(self):
        self._display.close()
        self.process.terminate()
        self.process.wait()
