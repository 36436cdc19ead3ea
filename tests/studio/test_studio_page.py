"""The three flows, in Chromium."""

import re

import pytest
from outputs.servers import until
from playwright.sync_api import expect
from studios import five, write_five

import radargest
from radargest.devices import calibrations
from radargest.formats.dataset import open_dataset

MARKUP = "<img src=x>"
PAINTED = """canvas => new Set(new Uint32Array(
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size"""


def events(page, gesture):
    return page.locator("#events li", has_text=gesture)


def perform(page, gesture):
    """Twice, as no model finds every one."""
    for _ in range(2):
        page.get_by_label(f"Perform {gesture}").click()


def colours_in(page, plot):
    return page.get_by_role("img", name=plot).locator("canvas").last.evaluate(PAINTED)


def test_live(page, studio):
    studio.session.live.sensor.performer.improvises = False
    page.goto(studio.url)
    expect(page.locator("#health")).to_contain_text(re.compile(r"sim · [1-9]\d* frames/s"))
    perform(page, "swipe_left")
    expect(events(page, "swipe_left").first).to_be_visible()
    expect(page.locator("#cue-name")).to_have_text(re.compile("swipe|push"))
    expect(page.locator("#guide-advice")).to_contain_text("to your left")
    assert colours_in(page, "Range-Doppler map") > 50
    assert colours_in(page, "Range over time") > 5

    page.get_by_label("Report swipe_up").uncheck()
    page.get_by_label("Report circle_cw").check()
    page.get_by_label("Sensitivity").press("ArrowRight")
    until(lambda: studio.session.live.setup.sensitivity == 0.1)
    until(lambda: {"swipe_up", "circle_cw"} & {*studio.session.live.setup.recognizer.gestures} == {"circle_cw"})
    page.reload()
    expect(page.get_by_label("Report circle_cw")).to_be_checked()
    expect(page.get_by_label("Report swipe_up")).not_to_be_checked()
    before = events(page, "swipe_up").count()
    page.get_by_label("Perform swipe_up").click()
    perform(page, "circle_cw")
    expect(events(page, "circle_cw").first).to_be_visible()
    assert events(page, "swipe_up").count() == before

    page.get_by_label("Name for these settings").fill(MARKUP)
    page.get_by_role("button", name="Save as model").click()
    expect(page.locator("#model option:checked")).to_have_text(MARKUP)
    saved, base = (radargest.load_model(name) for name in (*studio.root.glob("models/*.rgm"), "hand"))
    assert saved.gestures[0].threshold < base.gestures[0].threshold
    assert saved.gestures[saved.names.index("circle_cw")].reported
    page.locator("#model").select_option("hand")
    expect(page.get_by_label("Report swipe_up")).to_be_checked()

    page.get_by_role("button", name="Calibrate").click()
    expect(page.locator("#prompt-text")).to_contain_text("turned by 0 degrees, not mirrored")
    assert calibrations.load("sim") == studio.session.live.setup.recognizer.radar.mounting
    page.keyboard.press("Escape")
    expect(page.locator("#prompt")).to_be_hidden()

    page.get_by_label("Switch between light and dark").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.reload()


def test_teach(page, studio):
    page.goto(f"{studio.url}#teach")
    expect(page.locator("#takes")).to_contain_text("Each take appears here")
    expect(page.get_by_role("button", name="Train", exact=True)).to_be_disabled()
    page.get_by_label("Gesture name").fill(MARKUP)
    page.get_by_label("Takes", exact=True).fill("1")
    page.get_by_role("button", name="Start countdown").click()
    expect(page.locator("#takes h3")).to_contain_text(MARKUP)
    expect(page.locator("#prompt-text")).to_have_text(f"Saved 1 take of {MARKUP}.")
    expect(page.locator("img[src=x]")).to_have_count(0)

    page.get_by_label("Gesture name").fill("Circle CW")
    page.get_by_label("Takes", exact=True).fill("2")
    page.get_by_role("button", name="Start countdown").click()
    expect(page.locator("#prompt-steps li")).to_have_count(2)
    page.reload()
    expect(page.locator(".take")).to_have_count(3)
    until(lambda: colours_in(page, "The trail of take 2 of circle_cw") > 5)
    page.get_by_label(f"Drop take 1 of {MARKUP}").click()
    expect(page.locator(".take")).to_have_count(2)
    assert [clip.labels[0].gesture for clip in open_dataset(studio.root / "takes")] == ["circle_cw"] * 2
    assert len(list(studio.root.glob("takes/.dropped/*/*.npy"))) == 1

    expect(page.get_by_label("Report circle_cw")).not_to_be_checked()
    page.get_by_label("Model name").fill("../x")
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    tick = studio.session.live.ticks[-1].number
    page.goto("about:blank")  # training needs no tab, and is done sooner without one
    until(lambda: studio.session.trainer.status.get("share", 1) > 0.2)
    until(lambda: not studio.session.trainer.running)
    assert studio.session.live.ticks[-1].number > tick + 33
    page.goto(f"{studio.url}#teach")
    expect(page.locator("#train-status")).to_contain_text("Saved as models/%2E%2E%2Fx.rgm")
    expect(page.locator("#outlooks")).to_contain_text("From 2 takes")
    expect(page.locator("#model option:checked")).to_have_text("../x")
    assert [path.name for path in (studio.root / "models").iterdir()] == ["%2E%2E%2Fx.rgm"]
    perform(page, "circle_cw")
    expect(events(page, "circle_cw").first).to_be_visible()


def test_review(page, studio):
    recording, (push, left, right, *rest) = five()
    write_five(studio.root / "set", [push, left._replace(gesture="swipe_right"), right, *rest])

    def saved():
        return open_dataset(studio.root / "set")[0].labels

    def drag(from_s, to_s):
        lane = page.locator("#label-lane").bounding_box()
        for time_s, press in (from_s, page.mouse.down), (to_s, page.mouse.up):
            page.mouse.move(lane["x"] + lane["width"] * time_s / recording.times_s[-1], lane["y"] + 15, steps=2)
            press()

    page.goto(studio.url)
    expect(page.locator("#health")).to_contain_text("sim")
    page.keyboard.press("3")
    page.get_by_label("Recording", exact=False).first.select_option("set/five.npy")
    mistake = page.get_by_role("button", name="swipe_right taken for swipe_left")
    mistake.click()
    assert left.start_s <= float(page.locator("#clock").inner_text().split()[0]) <= left.end_s + 1
    until(lambda: colours_in(page, "Range-Doppler map") > 50 and colours_in(page, "trail from above") > 5)
    page.keyboard.press("+")
    for _ in range(3):
        page.keyboard.press("-")
    labels = page.locator(".label")
    expect(labels).to_have_count(5)

    labels.nth(1).click()
    page.locator("#label-gesture").fill("swipe_left")
    page.get_by_role("button", name="Rename").click()
    expect(page.locator("#score tr", has_text="swipe_left").locator("td").nth(1)).to_have_text("1")
    expect(mistake).to_have_count(0)
    assert saved() == (push, left, right, *rest)

    middle_s = (right.start_s + right.end_s) / 2
    drag(middle_s, middle_s + 0.3)
    until(lambda: right not in saved())
    assert saved()[2][1:] == pytest.approx((right.start_s + 0.3, right.end_s + 0.3), abs=0.05)
    expect(page.locator("#label-start")).to_have_value(str(saved()[2].start_s))
    page.locator("#label-gesture").fill(MARKUP)
    drag(0.02, 0.2)
    expect(labels.first).to_have_text(MARKUP)
    assert [label.gesture for label in saved()[:4]] == [MARKUP, "push", "swipe_left", "swipe_right"]
    labels.first.press("Shift+ArrowRight")
    until(lambda: saved()[0].end_s == pytest.approx(0.25, abs=0.03))

    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(".label").first).to_have_text(MARKUP)
    other.locator(".label", has_text="push").click()
    other.keyboard.press("Delete")
    until(lambda: push not in saved())
    other.close()
    expect(labels).to_have_count(5)

    page.reload()
    for _ in range(3):
        page.get_by_role("button", name="Undo").click()
    until(lambda: saved() == (left, right, *rest))
    page.keyboard.press("Control+Shift+Z")
    until(lambda: right not in saved())

    page.get_by_label("Position in the recording").press("Home")
    expect(page.locator("#clock")).to_have_text("0.00 s")
    page.keyboard.press("Space")
    expect(page.locator("#clock")).not_to_have_text("0.00 s")
