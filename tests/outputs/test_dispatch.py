import threading
import time

from servers import PATIENCE_S, until

from radargest import Event
from radargest.outputs import Dispatcher, Output
from radargest.outputs.dispatch import MAX_WAITING


class Sink(Output):
    def __init__(self, name, stuck=False):
        self.name, self.got, self.closed, self.free = name, [], False, threading.Event()
        if not stuck:
            self.free.set()

    def send(self, event, deadline_s):
        if event.gesture == "bad":
            raise OSError("unplugged")
        self.got.append(event.gesture)
        assert self.free.wait(PATIENCE_S)

    def close(self):
        self.closed = True


def event(gesture):
    return Event(0.0, gesture, 0.9)


def test_a_stuck_output_holds_up_neither_the_sender_nor_another_nor_the_exit():
    stuck, quick = Sink("stuck", stuck=True), Sink("quick")
    dispatcher = Dispatcher([stuck, quick], [], PATIENCE_S)
    for name in "abc":
        dispatcher.send(event(name))
    until(lambda: len(quick.got) == 3 and stuck.got)
    dispatcher.close(wait_s=0.05)
    until(lambda: quick.closed)
    assert (quick.got, stuck.got, dispatcher.undelivered) == (["a", "b", "c"], ["a"], {"stuck": 3})
    stuck.free.set()


def test_what_went_stale_behind_a_slow_delivery_is_dropped(caplog):
    slow = Sink("slow", stuck=True)
    with Dispatcher([slow], [], PATIENCE_S) as dispatcher:
        dispatcher.send(event("first"))
        dispatcher.send(event("stale"), age_s=PATIENCE_S - 0.02)
        time.sleep(0.05)
        dispatcher.send(event("fresh"))
        slow.free.set()
        until(lambda: "fresh" in slow.got)
    assert slow.got == ["first", "fresh"]
    assert "slow: dropped stale: it would have come too late" in caplog.text


def test_an_output_that_fails_gets_the_next_event(caplog):
    sink = Sink("sink")
    with Dispatcher([sink], [], PATIENCE_S) as dispatcher:
        dispatcher.send(event("bad"))
        dispatcher.send(event("good"))
    until(lambda: sink.closed)
    assert (sink.got, dispatcher.undelivered) == (["good"], {"sink": 1})
    assert "sink: dropped bad: unplugged" in caplog.text


def test_the_backlog_is_bounded_and_keeps_the_newest():
    sink = Sink("sink", stuck=True)
    with Dispatcher([sink], [], PATIENCE_S) as dispatcher:
        dispatcher.send(event("first"))
        until(lambda: sink.got)
        for count in range(3 * MAX_WAITING):
            dispatcher.send(event(count))
        sink.free.set()
        until(lambda: sink.got[-1] == count)
    assert sink.got == ["first", *range(2 * MAX_WAITING, 3 * MAX_WAITING)]
