"""The table of commands, and the one place where bad input becomes exit status 2."""

import atexit
import gc
import os
import signal
import sys
import threading

import typer

from jointwise.cli import demo, files, learning, movement, recordings, research
from jointwise.cli.options import with_option_groups
from jointwise.cli.terminal import complain, reporting_to_terminal, with_flags
from jointwise.data import JointwiseError

_JOBS = {
    "Start here": (demo.demo,),
    "Learn actions, and check the result": (learning.train, learning.evaluate, recordings.suggest),
    "Use a model": (learning.predict, recordings.segment, recordings.stream),
    "Measure movement, without labels": (movement.count, movement.angles, movement.compare),
    "Look at files, and convert them": (files.inspect, files.show, files.extract, files.convert, files.features),
    "Repeat published results": (research.benchmark, research.experiment),
}

app = typer.Typer(
    help="Learn and measure actions from videos or joint positions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for job, commands in _JOBS.items():
    for command in commands:
        app.command(rich_help_panel=job)(with_option_groups(command))


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # Imports make many objects and no garbage. Searching them all, also at the exit, slows short runs.
        gc.set_threshold(2000, 10, 100)
        atexit.register(gc.freeze)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that drafts are removed
    try:
        try:
            with reporting_to_terminal():
                app(arguments, prog_name="jointwise")
        finally:
            sys.stdout.flush()
    except JointwiseError as error:
        complain(f"error: {with_flags(error)}")
        sys.exit(2)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the last flush would complain too
        if not isinstance(error, BrokenPipeError):
            complain(f"error: {error.filename or 'the output'}: {error.strerror or error}")
        sys.exit(2)
