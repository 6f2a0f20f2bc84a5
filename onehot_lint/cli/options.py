"""The options of the command, and its exit code when it cannot finish."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections.abc import Callable
from typing import Any

import click

from onehot_lint import __version__
from onehot_lint.cli import command
from onehot_lint.cli.flags import FORMATS, Flags
from onehot_lint.findings import SEVERITIES, UsageError
from onehot_lint.report import terminal

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """pre-commit puts no `--` before the names of the files, and one may start with a dash."""
        options = {"-", "--", *(name for parameter in self.get_params(ctx) for name in parameter.opts)}
        dashed = {each for each in args if each.startswith("-") and each not in options and os.path.isfile(each)}
        return super().parse_args(ctx, [os.path.join(os.curdir, each) if each in dashed else each for each in args])


def _listed(_context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def _list_option(name: str, metavar: str, text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(name, multiple=True, metavar=metavar, callback=_listed, help=text)


@click.command(cls=_Command, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.argument("paths", nargs=-1)
@click.option("--fix", is_flag=True, help="Apply safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff, apply unsafe fixes too.")
@click.option("--diff", is_flag=True, help="Print the fixes as a diff, and write nothing.")
@_list_option("--select", "RULES", "Check only these rules, by code, code prefix or name.")
@_list_option("--extend-select", "RULES", "Check these rules too.")
@_list_option("--ignore", "RULES", "Do not check these rules.")
@_list_option("--exclude", "PATTERNS", "Skip these files and folders, in place of the `exclude` setting.")
@click.option("--force-exclude", is_flag=True, help="Skip excluded files even when they are named.")
@click.option("--config", metavar="FILE", help="Read settings from this TOML file.")
@click.option("--isolated", is_flag=True, help="Read no settings files.")
@click.option("--no-cache", "-n", is_flag=True, help="Neither read nor write the cache.")
@click.option("--stdin-filename", metavar="FILE", help="Read standard input, as if it were this file.")
@click.option("--output-format", type=click.Choice(FORMATS), help="[default: full; github under GitHub Actions]")
@click.option("--output-file", "-o", metavar="FILE", help="Write the findings to this file.")
@click.option("--color", type=click.Choice(("auto", "always", "never")), default="auto", help="When to use colour.")
@click.option("--statistics", is_flag=True, help="Print a count for each rule in place of the findings.")
@click.option("--trace", is_flag=True, help="Print what is known of each training call.")
@click.option("--min-severity", type=click.Choice(SEVERITIES), default="note", help="Hide findings below this one.")
@click.option("--fail-on", type=click.Choice(SEVERITIES), help="The lowest severity that fails.  [default: warning]")
@click.option("--exit-zero", "-e", is_flag=True, help="Exit 0 even if there are findings.")
@click.option("--baseline", metavar="FILE", help="Report only the findings that this file does not list.")
@click.option("--write-baseline", metavar="FILE", help="Record the current findings in this file.")
@click.option("--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Worker processes.  [default: the cores]")
@click.option("--explain", metavar="RULE|ERROR", help="Describe a rule, or name the rules that explain an error.")
@click.option("--list-rules", is_flag=True, help="List the rules.")
@click.option("--server", is_flag=True, help="Run the language server, on standard input and output.")
@click.version_option(__version__, "--version", "-V", prog_name="onehot-lint", message="%(prog)s %(version)s")
def main(**given: Any) -> None:
    """Check the label pipeline of ML training code in PATHS (by default `.`; `-` is standard input)."""
    terminal.prepare()
    # A run builds large tables that live to its end, and the collector would walk them again and again.
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        sys.exit(command.run(Flags(**given)))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except UsageError as error:
        terminal.complain(str(error))
    except Exception as error:
        # Python's own exit code would be 1, which means findings.
        terminal.complain(f"internal error: {type(error).__name__}: {error}")
    finally:
        # Otherwise the usual threshold starts a collection of them all at once.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(*usual)
    sys.exit(command.TROUBLE)
