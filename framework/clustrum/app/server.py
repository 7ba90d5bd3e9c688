"""The app's addresses, and who may use them. All lie under a secret token, which no cookie carries to another port."""

import secrets
import threading
from typing import Any

from flask import Flask, Response, abort, g, jsonify, redirect, request, send_file
from werkzeug.exceptions import HTTPException

from clustrum.app.folder import SETTINGS_FILE, SUFFIXES, Folder
from clustrum.app.reading import NEEDED, read
from clustrum.app.reviews import Review
from clustrum.app.screening import Screening
from clustrum.base.errors import UserError
from clustrum.report.manuscript import MANUSCRIPT_FILE
from clustrum.report.pages import REPORT_FILE
from clustrum.report.rendering import render

HOST = "127.0.0.1"
LARGEST_UPLOAD = 2**30  # bytes
_DOWNLOADS = (MANUSCRIPT_FILE, "review.xlsx")
_HEADERS = {
    "Referrer-Policy": "same-origin",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(folder: Folder, token: str) -> Flask:
    """Return the app for a folder."""
    app, views, lock = Flask(__name__, static_folder=None), _Views(folder, token), threading.Lock()
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_UPLOAD
    routes: dict[str, Any] = {
        "GET ": views.start_page,
        "POST files": views.add_files,
        "POST remove": views.remove_file,
        "POST run": views.run,
        "POST runs/<int:number>/stop": views.stop,
        "GET runs/<int:number>/progress": views.progress,
        "POST runs/<int:number>/steps": views.steps,
        "POST runs/<int:number>/apply": views.apply,
        "GET runs/<int:number>/<name>": views.result,
    }
    for route, view in routes.items():
        method, _, path = route.partition(" ")
        app.add_url_rule(f"/{token}/{path}", view_func=view, methods=[method])

    @app.before_request
    def admit() -> None:
        own = f"{HOST}:{request.environ['SERVER_PORT']}"
        is_ours = request.headers.get("Host") == own and request.headers.get("Origin") in (None, f"http://{own}")
        if not (secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()) and is_ours):
            abort(403, "Open the address that clustrum app printed.")
        g.has_lock = lock.acquire()  # one request at a time reads and changes the folder
        for review in Review.all_in(folder)[:1]:
            review.hand_over()

    @app.teardown_request
    def release(_: object) -> None:
        if g.pop("has_lock", False):
            lock.release()

    @app.after_request
    def guarded(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        too_large = f"Send at most {LARGEST_UPLOAD / 2**30:g} GB at a time, or copy the files into the folder."
        return Response(too_large if error.code == 413 else error.description, error.code, mimetype="text/plain")

    @app.errorhandler(UserError)
    @app.errorhandler(OSError)
    def explained(error: Exception) -> Response:
        if request.is_json:
            return Response(str(error), 400, mimetype="text/plain")
        return Response(views.start_page(str(error)), 400)

    return app


class _Views:
    def __init__(self, folder: Folder, token: str) -> None:
        self.folder, self.home = folder, f"/{token}/"

    def start_page(self, problem: str = "") -> str:
        folder, reading = self.folder, None
        try:
            reading = read(folder.exports()) if folder.exports() else None
        except UserError as error:
            problem = problem or str(error)
        return render(
            "app.html",
            lambda text: text.replace(f"{folder.path}/", ""),
            script="start",
            home=self.home,
            name=folder.path.name,
            problem=problem,
            files=folder.files(),
            own={file.name: kind for kind, file in folder.own_tables().items()},
            suffixes=SUFFIXES,
            reading=reading,
            needed=NEEDED,
            screening=g.get("screening") or Screening.read(folder.inside(SETTINGS_FILE)),
            reviews=Review.all_in(folder),
        )

    def add_files(self) -> Any:
        problems = []
        for upload in request.files.getlist("files"):
            try:
                self.folder.add(upload.filename or "", upload.stream)
            except UserError as error:
                problems.append(str(error))
        if problems:
            raise UserError(" ".join(problems))
        return redirect(f"{self.home}#read", 303)

    def remove_file(self) -> Any:
        self.folder.set_aside(request.form["name"])
        return redirect(self.home, 303)

    def run(self) -> Any:
        self._require_rest()
        reading = read(self.folder.exports())
        g.screening = screening = Screening.of_form(request.form, reading)  # a refused form comes back as it was
        settings = screening.arguments(reading)
        screening.write(self.folder.inside(SETTINGS_FILE))
        last = next((each for each in Review.all_in(self.folder) if each.status == "finished"), None)
        Review.start(self.folder, settings).entries(last.waiting if last else ())  # they wait on the new page too
        return redirect(f"{self.home}?wait", 303)

    def stop(self, number: int) -> Any:
        self._review(number).stop()
        return redirect(self.home, 303)

    def progress(self, number: int) -> Response:
        review = self._review(number)
        return jsonify(status=review.status, step=review.step, page=f"{self.home}runs/{number}/{REPORT_FILE}")

    def steps(self, number: int) -> Response:
        offered = _sent(entries=list)["entries"]
        if not all(isinstance(entry, dict) and isinstance(entry.get("id"), str) for entry in offered):
            raise UserError("Each entry needs an id.")
        return jsonify(self._review(number).entries(offered))

    def apply(self, number: int) -> Response:
        review, sent = self._review(number), _sent(decisions=str, thesaurus=str | None)
        self._require_rest()
        settings = Screening.read(self.folder.inside(SETTINGS_FILE)).arguments(read(self.folder.exports()))
        return jsonify(run=review.apply(settings, {kind: text for kind, text in sent.items() if text}).number)

    def result(self, number: int, name: str) -> Response:
        review = self._review(number)
        if review.status != "finished" or name not in (REPORT_FILE, "pack.zip", *_DOWNLOADS):
            abort(404)
        if not (file := review.pack() if name == "pack.zip" else review.file("review", name)).exists():
            abort(404)
        if name != REPORT_FILE:
            return send_file(file, as_attachment=True)
        # The stored page may request nothing. Here it is told of the app, and may ask that alone.
        page = file.read_text("utf-8").replace("<html ", "<html data-app ", 1)
        return Response(page.replace("default-src 'none';", "default-src 'none'; connect-src 'self';", 1))

    def _review(self, number: int) -> Review:
        return next((each for each in Review.all_in(self.folder) if each.number == number), None) or abort(404)

    def _require_rest(self) -> None:
        if not self.folder.exports():
            raise UserError("There are no exports to review. Add some.")
        for review in Review.all_in(self.folder)[:1]:
            if review.status == "running":
                raise UserError("A review is running. Wait for it, or stop it.")
            review.hand_over()  # it may have finished only now


def _sent(**kinds: Any) -> dict[str, Any]:
    sent = request.get_json()
    if not (
        isinstance(sent, dict)
        and sent.keys() == kinds.keys()
        and all(isinstance(sent[key], kinds[key]) for key in kinds)
    ):
        raise UserError(f"This address takes {' and '.join(kinds)}.")
    return sent
