import os

import pytest
from servers import PATIENCE_S, until

from radargest import Event, RadargestError
from radargest.outputs import Command, Dispatcher
from radargest.outputs.settings import PASSWORD_VARIABLE


def output_of(capfd, arguments, gesture, last_line):
    with Dispatcher([Command("all", arguments)], [], PATIENCE_S) as dispatcher:
        dispatcher.send(Event(1.5, gesture, 0.9))
    captured = []
    until(lambda: captured.append(capfd.readouterr()) or last_line in "".join(part.err for part in captured))
    assert not any(part.out for part in captured)
    return "".join(part.err for part in captured).splitlines()


def test_a_name_stays_one_argument_and_the_output_stays_off_standard_output(capfd):
    name = "a b; $(echo c) {confidence} \\1 *"
    arguments = ["printf", r"%s\n", "{gesture}", '{"sure": {confidence}, {other}}', "$HOME", "at {time_s}"]
    assert output_of(capfd, arguments, name, "at 1.500") == [name, '{"sure": 0.90, {other}}', "$HOME", "at 1.500"]


def test_the_environment_has_the_event_and_not_the_password(capfd, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, "s3cret")
    lines = output_of(capfd, ["env"], "push", "RADARGEST_TIME_S=1.500")
    assert "RADARGEST_GESTURE=push" in lines
    assert not [line for line in lines if "s3cret" in line]


def test_a_command_that_hangs_is_not_piled_up_and_holds_up_no_other(tmp_path, caplog):
    os.mkfifo(gate := tmp_path / "gate")
    commands = [Command("push", ["cat", str(gate)]), Command("pull", ["touch", str(tmp_path / "{time_s}")])]
    with Dispatcher(commands, [], PATIENCE_S) as dispatcher:
        dispatcher.send(Event(1, "push", 1))
        with gate.open("w"):
            dispatcher.send(Event(2, "push", 1), age_s=PATIENCE_S - 0.1)
            dispatcher.send(Event(3, "pull", 1))
            until(lambda: "command for push: dropped push" in caplog.text and (tmp_path / "3.000").exists())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["3.000", "gate"]


def test_failures_are_told_and_survived(tmp_path, caplog):
    script = tmp_path / "script"
    script.write_text("exit 3\n")  # only a shell would run this
    script.chmod(0o700)
    with Dispatcher([Command("push", [str(script)])], [], PATIENCE_S) as dispatcher:
        dispatcher.send(Event(1, "push", 1))
        until(lambda: "Exec format error" in caplog.text)
        script.write_text("#!/bin/sh\nexit 3\n")
        dispatcher.send(Event(2, "push", 1))
        until(lambda: "ended with status 3" in caplog.text)


@pytest.mark.parametrize("program", ["no-such-program", "{gesture}", ""])
def test_a_missing_program_is_found_out_at_the_start(program):
    with pytest.raises(RadargestError, match="command for push: cannot run"):
        Command("push", [program])
