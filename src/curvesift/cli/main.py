"""The `curvesift` command. Each command imports its machinery when it runs, so that help is quick."""

import errno
import sys
from collections.abc import Callable
from typing import Annotated

from cyclopts import App, CycloptsError, MissingArgumentError, Parameter

from curvesift._utils.threads import set_threads
from curvesift._version import __version__
from curvesift.cli import demo, explain, explore, fetch, select, study, tables, train
from curvesift.cli.console import reporting, say
from curvesift.errors import InputError

COMMANDS: tuple[Callable[..., int | None], ...] = (
    demo.demo,
    tables.convert,
    explore.explore,
    tables.periods,
    tables.frequencies,
    tables.features,
    train.train,
    tables.classify,
    explain.explain,
    select.select,
    train.evaluate,
    train.score,
    study.study,
)

_FULL_DISK = "the disk is full: free some space, or write somewhere else, and run the command again"

app = App(
    name="curvesift",
    help="Classify astronomical light curves: photometry in; classes, probabilities and reasons out.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for place, command in enumerate(COMMANDS):
    app.command(command, sort_key=place)
app.command(fetch.fetch)
app.meta.suppress_keyboard_interrupt = False


@app.meta.default
def _with_common_options(
    *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
    threads: Annotated[
        int | None, Parameter(help="Threads for all the work. The default is every core.")
    ] = None,
    quiet: Annotated[bool, Parameter(help="Print only warnings and errors.")] = False,
) -> int | None:
    if threads is not None:
        set_threads(threads)
    with reporting(quiet):
        status = app(tokens)
    sys.stdout.flush()
    return status


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit status: 2 for bad input."""
    try:
        return app.meta([*arguments[1:], "--help"] if arguments[:1] == ["help"] else arguments) or 0
    except MissingArgumentError as error:
        name = error.argument.name if error.argument else "an argument"
        needs_model = name in ("MODEL", "INPUT") and not {
            "classify",
            "explain",
            "score",
            "select",
        }.isdisjoint(arguments)
        advice = "give a model and then the input, as in: variables star.csv" if needs_model else "see --help"
        say(f"error: {'MODEL or INPUT' if needs_model else name} is missing, or has no value: {advice}")
        return 2
    except (InputError, CycloptsError) as error:
        say(f"error: {' '.join(str(error).split())}")
        return 2
    except BrokenPipeError:  # The reader, such as head, has had enough.
        return 1
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        say(f"error: {_FULL_DISK if full else ' '.join(str(error).split())}")
        return 1
    except KeyboardInterrupt:
        say("Stopped.")
        return 130
