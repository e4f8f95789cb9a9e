"""The table of commands, and the one place where bad input becomes exit status 2."""

import sys

import typer

from jointwise.cli import demo, files, learning, recordings, research
from jointwise.cli.options import with_option_groups
from jointwise.cli.terminal import complain, reporting_to_terminal, with_flags
from jointwise.data import JointwiseError

app = typer.Typer(
    help="Learn actions from joint positions. Start with: jointwise demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    *(demo.demo, learning.train, learning.predict, learning.evaluate),
    *(recordings.segment, recordings.stream),
    *(files.inspect, files.convert, files.show, files.features),
    *(research.benchmark, research.experiment),
):
    app.command()(with_option_groups(command))


def main(arguments: list[str] | None = None) -> None:
    try:
        with reporting_to_terminal():
            app(arguments, prog_name="jointwise")
    except JointwiseError as error:
        complain(f"error: {with_flags(error)}")
        sys.exit(2)
