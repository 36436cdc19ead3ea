import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import FIVE, INFINEON, names, scene

from radargest import RadargestError, Recognizer, load_model
from radargest.recognition.model import BUNDLED, is_model


@pytest.mark.parametrize(("name", "most", "reported"), [("hand", 50_000, 5), ("arm", 100_000, 10)])
def test_the_bundled_models(name, most, reported):
    model = load_model(name)
    assert sum(weights.size for weights in model.unpack().values()) == model.parameters <= most
    assert sum(gesture.reported for gesture in model.gestures) == reported


def test_a_saved_model_opens_whole_under_any_name(tmp_path):
    load_model().save(tmp_path / "mine.v2")
    assert [path.name for path in tmp_path.iterdir()] == ["mine.v2"]
    assert is_model(tmp_path / "mine.v2")
    assert load_model(tmp_path / "mine.v2").describe() == load_model().describe()
    assert names(scene().recording, model=tmp_path / "mine.v2") == FIVE


@given(place=st.floats(0, 0.999), value=st.integers(0, 255), cut=st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(tmp_path, place, value, cut):
    content = bytearray((BUNDLED / "hand.rgm").read_bytes())
    at = int(place**8 * len(content))
    content[at : None if cut else at + 1] = [value]
    (tmp_path / "model").write_bytes(content)
    try:
        model = load_model(tmp_path / "model")
    except RadargestError as error:
        assert "not a whole radargest model" in str(error)
    else:
        assert (model.describe(), model.network) == (load_model().describe(), load_model().network)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("model.json", json.dumps({"format_version": 99}))
    with pytest.raises(RadargestError, match=r"format 99.*upgrade"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize("change", [{"network": b"junk"}, {"gestures": ()}])
def test_a_network_that_does_not_fit_is_refused(change):
    with pytest.raises(RadargestError, match="network"):
        Recognizer(INFINEON, replace(load_model(), **change))


def test_an_unknown_model_lists_the_bundled_ones():
    with pytest.raises(RadargestError, match="arm, hand"):
        load_model("foot")
