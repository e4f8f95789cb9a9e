"""segment and stream, as the contract has them."""

import json
import shutil
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import jointwise as jw
from jointwise.detect.scores import behaviour_scores

SESSION = ["wave left", "squat", "squat", "squat", "march", "wave right"]


def test_segment_gives_a_line_a_segment(run, here):
    lines = run("segment", "detector.jw", "session.npz", "--json").json
    assert [line["label"] for line in lines] == SESSION
    assert list(lines[0]) == ["path", "person", "label", "score", "start_frame", "end_frame", "start", "end"]
    assert lines[0]["end"] == pytest.approx(lines[0]["end_frame"] / 30, abs=1e-5)
    assert "3 x" in run("segment", "detector.jw", "session.npz").out


@pytest.mark.parametrize("name", ["found.csv", "found.eaf", "found.txt"])
def test_written_labels_read_back(run, here, name):
    lines = run("segment", "detector.jw", "session.npz", "--json", "-o", name).json
    (here / "again.csv").write_text(f"path,labels\nsession.npz,{name}\n")
    (recording,) = jw.load_dataset("again.csv").recordings
    assert [(each.label, each.start_frame, each.end_frame) for each in recording.segments] == [
        (line["label"], line["start_frame"], line["end_frame"]) for line in lines
    ]


def test_labels_stay_text_in_tables_and_figures(run, here):
    text = (here / "recordings.csv").read_text("utf-8-sig").replace(",squat,", ",=1+1,").replace(",march,", r",$\x$,")
    (here / "recordings.csv").write_text(text)
    run("train", "recordings.csv", "-o", "m.jw")
    run("segment", "m.jw", "session.npz", "-o", "a.csv", "--repetitions", "b.csv", "--timeline", "t.svg")
    for table in ("a.csv", "b.csv"):
        assert ",'=1+1," in (here / table).read_text("utf-8")
    assert all(words in (here / "t.svg").read_text() for words in (r"$\x$", "recording"))


def test_the_ethogram_tells_long_names_apart(run, here):
    names = "m8DeepCut_resnet50_Blockcourse1May9shuffle1_1030000.npz", f"m12_{'open_field_' * 5}.npz"
    for name in names:
        shutil.copy("session.npz", name)
    run("segment", "detector.jw", *names, "--timeline", "t.svg")
    drawn = (here / "t.svg").read_text("utf-8")
    assert ("m8" in drawn, "m12_open" in drawn, "resnet" in drawn) == (True, True, False)


def test_inspect_speaks_of_bouts_and_says_where_a_bad_one_is(run, here):
    rows = "session.npz,squat,a,30,90", "session.npz,squat,a,100,103"
    (here / "m.csv").write_text("\n".join(["path,label,animal,start_frame,end_frame", *rows]))
    said = " ".join(run("inspect", "m.csv").out.split())
    for words in ("recordings 1 bouts 2", "individuals 1", "Bouts by class", "session.npz (frames 100 to 103)"):
        assert words in said


def test_evaluate_scores_segments(run, here):
    header, *rows = (here / "recordings.csv").read_text("utf-8-sig").splitlines()
    (here / "train.csv").write_text("\n".join([header, *rows[:64]]))
    (here / "test.csv").write_text("\n".join([header, *rows[64:]]))
    (figures,) = run("evaluate", "train.csv", "--test", "test.csv", "--json").json
    assert min(figures["segment_f1"], figures["frame_accuracy"], figures["mean_average_precision"]) > 0.7


def test_rearing_of_a_new_mouse_is_found(run, real_data, tmp_path):
    poses = sorted((real_data / "mouse_open_field").glob("*DeepCut*"))
    for name, path in zip(("train.csv", "test.csv"), poses, strict=True):
        (tmp_path / name).write_text(f"path,labels,fps\n{path},{str(path).partition('DeepCut')[0]}.csv,25\n")
    assert run("train", tmp_path / "train.csv", "-o", tmp_path / "m.jw").status == 0
    tables = "--timeline", tmp_path / "t.png", "--repetitions", tmp_path / "r.csv"
    lines = run("segment", tmp_path / "m.jw", poses[1], *tables, "--json").json
    found = [jw.Segment(line["label"], line["start_frame"], line["end_frame"]) for line in lines]
    figures = behaviour_scores([(jw.load_dataset(tmp_path / "test.csv").recordings[0], found)], 25)
    assert figures["per_behaviour"]["Supported"]["frame_f1"] > 0.4
    assert "range of " in (tmp_path / "r.csv").read_text("utf-8")
    assert (tmp_path / "t.png").is_file()


@pytest.fixture
def streaming(demo_files):
    """A running stream that has been sent frames up to its first event, with the lines that are left."""
    frames = jw.read(demo_files / "session.npz").positions[:, 0]
    lines = [json.dumps({"positions": np.where(np.isnan(frame), None, frame).tolist()}) + "\n" for frame in frames]
    command = [sys.executable, "-m", "jointwise", "stream", demo_files / "detector.jw"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A background job ignores Ctrl-C, and its children would too.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, text=True, preexec_fn=heed_ctrl_c, **pipes) as process:
        process.stdin.writelines(lines[:200])
        process.stdin.flush()
        first = json.loads(process.stdout.readline())  # before the input ends, so it was flushed
        assert list(first) == ["event", "frame", "person", "label", "score"]
        yield process, lines[200:]


def test_stream_reports_bad_lines_and_its_latency(streaming):
    process, rest = streaming
    process.stdin.writelines(["oops\n", *rest])
    process.stdin.close()
    events, err = [json.loads(line) for line in process.stdout], process.stderr.read()
    assert [event["label"] for event in events if event["event"] == "end"] == SESSION
    assert "line 201 is skipped" in err
    assert "99% took" in err
    assert process.wait() == 0


def test_a_closed_pipe_ends_quietly(streaming):
    process, rest = streaming
    process.stdout.close()
    assert process.communicate("".join(rest))[1] == ""
    assert process.returncode == 0


def test_ctrl_c_ends_quietly(streaming):
    process, _ = streaming
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=60) == 0
    assert process.stderr.read() == ""
