"""Files of every format version must open, and answer as they did."""

import json
from pathlib import Path

import numpy as np
import pytest

import jointwise as jw
from jointwise.store.archive import FORMAT_VERSION
from tests.helpers import needs_cnn
from tests.saved_models.make import answers

FOLDER = Path(__file__).parent
FILES = [pytest.param(path, marks=[needs_cnn] * (path.stem == "jtm")) for path in sorted(FOLDER.glob("*/*.jw"))]


def test_the_current_version_has_a_file_of_each_kind():
    kinds = {path.stem for path in FOLDER.glob(f"version_{FORMAT_VERSION}/*.jw")}
    assert kinds >= {"fusion", "jkrf", "hlpf", "jtm", "detector"}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_model_answers_as_it_did(path):
    now = answers(jw.load_model(path), jw.read(path.with_name("recording.npz")))
    then = json.loads(path.with_suffix(".json").read_text())
    np.testing.assert_allclose(now["probabilities"], then["probabilities"], atol=5e-3)
    assert now["segments"] == [
        [label, *(pytest.approx(edge, abs=2) for edge in edges)] for label, *edges in then["segments"]
    ]
