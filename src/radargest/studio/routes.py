"""The page's requests, each handed to the session."""

import mimetypes
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field, FiniteFloat

from radargest.errors import RadargestError
from radargest.recording import Label
from radargest.studio.feed import feed
from radargest.studio.folder import MAX_LISTED
from radargest.studio.guide import guides
from radargest.studio.session import Session

PAGE = Path(__file__).with_name("page")
Text = Annotated[str, Body(embed=True)]


class Tuning(BaseModel):
    sensitivity: FiniteFloat | None = None
    switches: dict[str, bool] = {}


class Lesson(BaseModel):
    gesture: str
    count: int = Field(5, ge=1, le=20)
    acted: str | None = None


class Stroke(BaseModel):
    gesture: str
    start_s: FiniteFloat
    end_s: FiniteFloat


class Edit(BaseModel):
    file: str
    remove: list[Stroke] = []
    add: list[Stroke] = []


def make_app(session: Session) -> FastAPI:
    app = FastAPI(openapi_url=None)
    for mistake in RadargestError, OSError, RequestValidationError:
        app.add_exception_handler(mistake, _complain)
    _live(app, session)
    _teach(app, session)
    _review(app, session)
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it as text/plain, which no browser runs
    app.mount("/", StaticFiles(directory=PAGE, html=True))
    return app


def _complain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        return JSONResponse({"error": "; ".join(f"{e['loc'][-1]}: {e['msg']}" for e in error.errors())}, 400)
    return JSONResponse({"error": str(error)}, 400)


def _live(app: FastAPI, session: Session) -> None:
    @app.websocket("/api/feed")
    async def socket(socket: WebSocket) -> None:
        await feed(socket, session)

    @app.post("/api/tuning")
    def tune(tuning: Tuning) -> None:
        session.live.adjust(tuning.sensitivity, tuning.switches)

    @app.post("/api/perform")
    def perform(gesture: Text) -> None:
        session.coach.perform(gesture)

    @app.post("/api/models/use")
    def use_model(name: Text) -> None:
        session.use_model(name)

    @app.post("/api/models/save")
    def save_model(name: Text) -> str:
        return session.save_model(name)

    app.get("/api/guides")(guides)
    app.get("/api/models")(session.models)
    app.post("/api/calibrate")(session.coach.calibrate)
    app.post("/api/prompt/dismiss")(session.coach.dismiss)
    app.post("/api/recorder/start")(session.recorder.start)
    app.post("/api/recorder/stop")(lambda: session.recorder.stop())


def _teach(app: FastAPI, session: Session) -> None:
    @app.get("/api/takes")
    def takes() -> Any:
        return JSONResponse(session.takes.previews(session.live.setup.model.view))

    @app.post("/api/takes/record")
    def record(lesson: Lesson) -> None:
        session.coach.record(lesson.gesture, lesson.count, lesson.acted)

    @app.post("/api/takes/drop")
    def drop(file: Text) -> None:
        session.takes.drop(file)

    @app.post("/api/training/start")
    def train(name: Text) -> None:
        session.trainer.start(name)

    app.post("/api/training/stop")(session.trainer.stop)


def _review(app: FastAPI, session: Session) -> None:
    @app.get("/api/recordings")
    def recordings() -> Any:
        files = session.folder.recordings()
        return {"folder": str(session.folder.root), "files": files, "more": len(files) == MAX_LISTED}

    @app.get("/api/review")
    def describe(file: str) -> Any:
        return JSONResponse(session.review(file).describe())

    @app.get("/api/review/image")
    def image(file: str, time_s: FiniteFloat) -> Any:
        return session.review(file).image(time_s)

    @app.get("/api/review/track")
    def track(file: str, start_s: FiniteFloat, end_s: FiniteFloat) -> Any:
        return JSONResponse(session.review(file).track(start_s, end_s))

    @app.get("/api/review/score")
    def score(file: str) -> Any:
        return JSONResponse(session.review(file).score(session.live.setup.model))

    @app.post("/api/review/labels")
    def edit(edit: Edit) -> Any:
        remove, add = ([Label(**stroke.model_dump()) for stroke in strokes] for strokes in (edit.remove, edit.add))
        return JSONResponse(session.review(edit.file).edit(remove, add))
