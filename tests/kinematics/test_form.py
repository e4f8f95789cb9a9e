from dataclasses import replace

import pytest

import jointwise as jw
from jointwise.io.poses.npz import write_clip
from tests.kinematics.figures import SQUAT, both, exercise, film

RAISE = {"left_shoulder_abduction": 120}


def test_size_pace_heading_and_side_do_not_matter():
    other = film(exercise([{"right_shoulder_abduction": 120}], frames=100, pause=15), heading=70)
    comparison = jw.compare(replace(other, positions=1300 * other.positions), film(exercise([RAISE])))
    assert (comparison.score > 90, comparison.mirrored, comparison.deviations) == (True, True, [])


@pytest.mark.parametrize(("dims", "heading"), [(3, 0), (2, 90), (2, -90)])
def test_a_deviation_is_put_in_words(dims, heading):
    reference = jw.Reference([film(exercise([SQUAT] * 3), heading=90, dims=dims)])
    good, shallow = (
        reference.compare(film(exercise([each] * 4), heading=heading, dims=dims))
        for each in (SQUAT, SQUAT | {"left_knee_flexion": 76})
    )
    assert len(shallow.scores) == 4
    assert shallow.score < good.score - 10
    first = shallow.deviations[0]
    assert (first.angle, first.degrees) == ("left_knee_flexion", pytest.approx(-24, abs=3))
    assert first.text.startswith(f"left knee bends {-first.degrees:.0f} degrees less at the")


def test_another_exercise_gets_no_score(run, tmp_path):
    for name, angles in {"good": SQUAT, "same": SQUAT, "other": both(shoulder_abduction=120)}.items():
        write_clip(film(exercise([angles])), tmp_path / f"{name}.npz")
    inputs, page = [tmp_path / "other.npz", tmp_path / "same.npz"], tmp_path / "r.html"
    other, same = run("compare", *inputs, "--reference", tmp_path / "good.npz", "--json", "--report", page).json
    assert (other["score"], other["other_exercise"], same["score"]) == (None, True, 100)
    assert "another exercise" in page.read_text()


def test_a_score_comes_with_its_yardstick_and_its_reference(run, tmp_path):
    write_clip(film(exercise([SQUAT] * 3)), good := tmp_path / "good.npz")
    said = run("compare", good, "--reference", good, "--report", page := tmp_path / "r.html").out
    assert all(words in said for words in ("about 80", "no angle that is seen differs"))
    assert all(words in page.read_text() for words in ("about 80", "The reference: good.npz"))
    assert str(tmp_path) not in page.read_text()
