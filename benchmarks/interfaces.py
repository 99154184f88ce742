"""How long each way of using a model takes, on small and on 12-megapixel photos.

python benchmarks/interfaces.py MODEL.onnx FOLDER [--project PROJECT]
"""

import base64
import json
import os
import signal
import subprocess
import time
import urllib.request
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from PIL import Image
from shared import environment, print_heading, print_machine, print_row, spread, timed

from tongueseg import Segmenter
from tongueseg.evaluation.latency import time_in_turns
from tongueseg.photos import find_photos, load_photo

PORT = 5057


def copies(photos: list[Path], count: int, folder: Path) -> Path:
    folder.mkdir()
    for number, photo in enumerate(islice(cycle(photos), count)):
        (folder / f"{number}.jpg").write_bytes(photo.read_bytes())
    return folder


def ask(body: bytes) -> None:
    request = urllib.request.Request(
        f"http://127.0.0.1:{PORT}/invocations", body, {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request, timeout=60) as answer:
        answer.read()


def time_served(project: Path, photos: dict[str, Path]) -> None:
    bodies = {
        size: json.dumps(
            {"dataframe_records": [{"photo": base64.b64encode(photo.read_bytes()).decode()}]}
        )
        for size, photo in photos.items()
    }
    calls = {f"served, {size}": partial(ask, body.encode()) for size, body in bodies.items()}
    command = f"mlflow models serve --env-manager local --port {PORT}".split()
    server = subprocess.Popen(
        [*command, "-m", "models:/tongue-segmenter@challenger"],
        cwd=project,
        env=environment({"MLFLOW_TRACKING_URI": "sqlite:///mlflow.db"}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        for _ in range(60):
            with suppress(OSError):
                ask(bodies["small"].encode())
                break
            time.sleep(1)
        for name, ms in time_in_turns(calls, turns=6).items():
            print_row(name, spread(ms.flat))
    finally:
        os.killpg(server.pid, signal.SIGKILL)


def main(model: Path, folder: Path, project: Path | None = None) -> None:
    """With --project, its challenger is also timed under `mlflow models serve`."""
    print_machine()
    photos = [photo for photo in find_photos(folder) if photo.suffix.lower() == ".jpg"]
    segmenter = Segmenter.load(model)
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        sizes = {"small": photos[0], "12 MP": scratch / "large.jpg"}
        Image.open(photos[0]).resize((4000, 3000)).save(sizes["12 MP"], quality=92)
        print_heading("Interface", "ms (10th to 90th)")
        for size, photo in sizes.items():
            forms = {"array": load_photo(photo).pixels, "JPEG": photo}
            calls = {form: partial(segmenter.predict, each) for form, each in forms.items()}
            for form, ms in time_in_turns(calls).items():
                print_row(f"`Segmenter`, {size} {form}", spread(ms.flat))
        if project:
            time_served(project, sizes)
        print_row(
            "`tongueseg --help`", spread(1000 * timed("tongueseg", "--help") for _ in range(5))
        )
        inputs = {
            "1 small photo": (sizes["small"], 7),
            "one 12 MP photo": (sizes["12 MP"], 7),
            "1,000 small photos": (copies(photos, 1000, scratch / "small"), 3),
            "100 photos of 12 MP": (copies([sizes["12 MP"]], 100, scratch / "large"), 3),
        }
        for name, (given, repeats) in inputs.items():
            command = "tongueseg", "predict", given, "--model", model, "--out"
            seconds = [timed(*command, scratch / f"{name} {n}") for n in range(repeats)]
            print_row(f"`predict`, {name}, cold start", spread(1000 * each for each in seconds))


if __name__ == "__main__":
    typer.run(main)
