"""A studio served from a thread of the test, on a free port of this machine."""

import http.client
import json
import math
import threading
import time
from contextlib import contextmanager
from functools import cache
from urllib.parse import urlencode, urlsplit

from outputs.servers import PATIENCE_S
from scenes import FIVE, held, scene
from websockets.sync.client import connect

import radargest
from radargest.formats.dataset import DatasetWriter
from radargest.recording import Label
from radargest.studio.server import Server
from radargest.studio.session import Session


class Studio:
    def __init__(self, server, session):
        self.url, self.session, self.root = server.url, session, session.folder.root
        self.address = urlsplit(self.url).netloc

    def request(self, path, body=None, headers=()):
        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE_S)
        try:
            method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method, path, text, {"Content-Type": "application/json", **dict(headers)})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()

    def get(self, path, **query):
        return json.loads(self.request(f"/api/{path}?{urlencode(query)}").text)

    def post(self, path, **body):
        return json.loads(self.request(f"/api/{path}", body).text)

    def feed(self, **options):
        return connect(f"ws://{self.address}/api/feed", proxy=None, open_timeout=PATIENCE_S, **options)


@contextmanager
def serving(folder, device="sim", token=None, frame_s=0.005):
    """The sensor waits for the studio, so that a busy machine neither drops frames nor answers a prompt late."""
    with (
        Server() as server,
        radargest.connect(device, speed=math.inf) as sensor,
        Session(sensor, folder, updates=8) as session,
    ):
        session.live.watchers += (lambda _: time.sleep(frame_s),)
        server.token, started = token, threading.Event()
        thread = threading.Thread(target=server.run, args=(session, started.set))
        thread.start()
        try:
            assert started.wait(PATIENCE_S)
            yield Studio(server, session)
        finally:
            server.stop()
            thread.join()


@cache
def five():
    """A recording of the five default gestures, and their labels."""
    session = scene(FIVE)
    labels = [Label(name, round(float(start), 3), round(float(end), 3)) for name, start, end in session.labels]
    return held(session.recording.samples[:]), labels


def write_five(folder, labels=None):
    return DatasetWriter(folder).add("five", "ada", five()[0], five()[1] if labels is None else labels)
