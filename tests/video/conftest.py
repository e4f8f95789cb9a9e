import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest

from tests.video.filming import film, images_of


@pytest.fixture(scope="session", autouse=True)
def extra():
    for module in ("av", "ai_edge_litert"):
        pytest.importorskip(module, reason="needs the extra video")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache, and a folder of models that keeps any test from downloading them."""
    monkeypatch.setenv("JOINTWISE_CACHE", str(tmp_path / ".cache"))
    monkeypatch.setenv("JOINTWISE_POSE_MODELS", str(tmp_path / ".models"))
    return tmp_path / ".cache"


@pytest.fixture
def samples(real_data, cache, monkeypatch):
    """The folder of real videos, with its weights in use."""
    monkeypatch.setenv("JOINTWISE_POSE_MODELS", str(real_data / "video/models"))
    return real_data / "video"


@pytest.fixture(scope="session")
def waving(real_data):
    """The images of the third wave. In the first two the network, in MediaPipe too, confuses front and back."""
    return images_of(real_data / "video/kth_handwaving.avi", 80, 120)


@pytest.fixture
def short(samples, waving, tmp_path):
    """Writes a video of six frames, from the given one on."""
    return lambda name, start=0: film(tmp_path / name, waving[start : start + 6])


@pytest.fixture
def estimated(monkeypatch):
    """The names of the videos whose poses were estimated, rather than taken from the cache."""
    from jointwise.video import extraction

    names, extract = [], extraction.extract

    def noting(path, *arguments):
        names.append(path.name)
        return extract(path, *arguments)

    monkeypatch.setattr(extraction, "extract", noting)
    return names


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves its ``folder`` at its ``url``, and notes the ``requests``."""
    folder, requests = tmp_path / "served", []
    folder.mkdir()
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{http.server_port}", requests=requests)
        http.shutdown()
