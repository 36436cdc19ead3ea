"""Checks JSON or TOML against a pydantic model, and words what is wrong for the person who edits the file."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, ValidationError

from radargest.errors import RadargestError
from radargest.radar import MAX_FRAME_VALUES

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(gt=0, le=MAX_FRAME_VALUES)]
Model = TypeVar("Model", bound=BaseModel)


def validate(
    model: type[Model], document: object, way_out: str = "mend the file, or give other settings as --radar"
) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        faults = []
        for fault in error.errors()[:8]:
            key = ".".join(map(str, fault["loc"])) or "the settings"
            cause = fault.get("ctx", {}).get("error") or fault["msg"][0].lower() + fault["msg"][1:]
            faults.append(f"{key} is missing" if fault["type"] == "missing" else f"{key}: {cause}")
        raise RadargestError(f"{', '.join(faults)}; {way_out}") from None
