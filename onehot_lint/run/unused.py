"""OH002, which can only be judged once every entry has said which comments it needed."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from onehot_lint import codes
from onehot_lint.config import Configuration
from onehot_lint.findings import Edit, Finding, Fix, Span
from onehot_lint.source.document import Cell, Document
from onehot_lint.source.suppression import MARKER, Suppression, suppressions
from onehot_lint.source.wishes import Wish, Wishes

CODE = "OH002"


def judge_comments(
    document: Document, configuration: Configuration, used: set[tuple[Span, str]], found: Iterable[Finding]
) -> Iterator[Finding]:
    """`found` are the other findings. A comment that may be meant for one of them is reported, and left in place."""
    settings = configuration.of(document.path)
    selected = settings.selected_for(document.path)
    comments = list(_unused_comments(document, selected, used)) if CODE in selected else []
    if not comments:
        return
    # The files that `--exclude` hides from this run may be the ones that need the comment.
    removable = CODE not in settings.unfixable and configuration.options.exclude is None
    wishes, nearby = Wishes(document), [each for each in found if document.path in each.paths]
    by_row = {(wish.span.cell, wish.span.row): wish for wish in wishes.all}
    for comment in comments:
        wish = by_row[comment.span.cell, comment.span.row]
        if meant := next((each for each in nearby if _may_be_for(each, wish, wishes)), None):
            place = f"{os.path.basename(meant.span.path)}:{f'cell {meant.span.cell}:' * bool(meant.span.cell)}"
            advice = f"to hide the {meant.code} at {place}{meant.span.row}, put `# {MARKER} ignore[{meant.code}]` there"
            yield comment._replace(help=f"{advice}; otherwise remove this comment", fix=None)
        else:
            yield comment if removable else comment._replace(fix=None)


def _may_be_for(finding: Finding, wish: Wish, wishes: Wishes) -> bool:
    """It may also be what holds back a fix, which would be applied once the comment is gone."""
    if finding.code in ("OH001", CODE):
        return False
    places = [span for span in (finding.span, *(each.span for each in finding.related)) if span.path == wish.span.path]
    is_held_back = finding.fix is None and finding.code in wish.rules
    return is_held_back or any(wishes.is_about(wish, place, finding.code) for place in places)


def _unused_comments(document: Document, selected: frozenset[str], used: set[tuple[Span, str]]) -> Iterator[Finding]:
    comments = [(cell, comment) for cell in document.cells.values() for comment in suppressions(cell)]
    if any(comment.whole_file and comment.hides(CODE) for _, comment in comments):
        return
    excused = {(cell, comment.span.row) for cell, comment in comments if _names_this_rule(comment)}
    for cell, comment in comments:
        if comment.own and (cell, comment.span.row) not in excused:
            needless = [
                name
                for name in comment.selectors
                if not codes.matching(name) or _is_idle(comment, name, selected, used)
            ]
            if needless or not comment.selectors:
                yield _finding(cell, comment, needless)


def _names_this_rule(comment: Suppression) -> bool:
    return any(codes.matching(name) == {CODE} for name in comment.selectors)


def _finding(cell: Cell, comment: Suppression, needless: list[str]) -> Finding:
    kept = [name for name in comment.selectors if name not in needless]
    # What a comment with a misspelt or missing name was meant for, only its author knows.
    is_understood = bool(needless) and all(map(codes.matching, needless))
    message = "remove the unused names" if kept else "keep only the reason" if comment.reason else "remove the comment"
    return Finding(
        CODE,
        codes.NAMES[CODE],
        "warning",
        _message(needless),
        f"name a rule that fires here, as in `# {MARKER} ignore[OH101]`, or remove it",
        comment.span,
        fix=Fix(message, True, (_without(cell, comment, kept),)) if is_understood else None,
        fingerprint=",".join(comment.selectors),
    )


def _message(needless: list[str]) -> str:
    for name in needless:
        if not codes.matching(name):
            return f"this comment names no rule called `{name}`{codes.suggestion(name)}"
    return f"this comment hides no {', '.join(needless)} finding" if needless else "this comment names no rule"


def is_judged(name: str, selected: frozenset[str]) -> bool:
    """A prefix is judged by its default rules, since the others are usually off."""
    named = codes.matching(name)
    return (named & codes.DEFAULT or named) <= selected


def _is_idle(comment: Suppression, name: str, selected: frozenset[str], used: set[tuple[Span, str]]) -> bool:
    return is_judged(name, selected) and not any((comment.span, code) in used for code in codes.matching(name))


def _without(cell: Cell, comment: Suppression, kept: list[str]) -> Edit:
    span = comment.span
    start, end = cell.offset(span.row, span.column), cell.offset(span.end_row, span.end_column)
    if kept:
        return Edit(cell.span(cell.text.index("[", start) + 1, cell.text.index("]", start)), ", ".join(kept))
    if comment.reason:
        return Edit(cell.span(start, cell.text.rindex(comment.reason, start, end)), "# ")
    line = cell.line(span.row)
    before, after = line[: span.column - 1], line[span.end_column - 1 :]
    if not before.strip() and not after:
        return Edit(cell.span(cell.offset(span.row, 1), cell.offset(span.row + 1, 1)), "")
    return Edit(cell.span(start if after else start - len(before) + len(before.rstrip()), end), "")
