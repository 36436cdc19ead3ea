"""Checks JSON against a pydantic model, and words what is wrong for the person who edits the file."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, ValidationError

from radargest.errors import RadargestError
from radargest.radar import MAX_FRAME_VALUES

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(gt=0, le=MAX_FRAME_VALUES)]
Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], document: object) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        faults = []
        for fault in error.errors()[:8]:
            key = ".".join(map(str, fault["loc"])) or "the settings"
            faults.append(f"{key} is missing" if fault["type"] == "missing" else f"{key}: {fault['msg'].lower()}")
        raise RadargestError(f"{', '.join(faults)}; mend the file, or give other settings as --radar") from None
