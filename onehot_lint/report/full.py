"""Each error and warning with its source and the places that led to it. The worst come last, where the eye lands."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from onehot_lint.findings import Finding, Report, Sources, Span, gravity
from onehot_lint.report import concise
from onehot_lint.report.text import advice, inert, paint, place, prompt, relative, some, width

_CONTEXT = 70
"""How many characters of a long line are shown on each side of the mark's start."""
_MOST_ALIKE = 3
"""More notes than this on source that is unreadable for one cause are shown as one."""


def render(report: Report, colour: bool = False) -> str:
    sources, ranked = report.sources, sorted(report.findings, key=gravity)

    def where(span: Span) -> str:
        return place(span) + prompt(span, sources)

    notes = "".join(_notes([each for each in ranked if each.severity == "note"], sources, colour))
    others = ("\n".join(lines(each, sources, colour, where)) + "\n" for each in ranked if each.severity != "note")
    return "".join(f"{block}\n" for block in (notes, *others) if block)


def _notes(notes: Sequence[Finding], sources: Sources, colour: bool) -> Iterator[str]:
    alike = defaultdict(list)
    for note in notes:
        alike[_cause_of_unreadable(note)].append(note)
    for note in notes:
        cause = _cause_of_unreadable(note)
        if not cause or len(alike[cause]) <= _MOST_ALIKE:
            yield concise.line(note, sources, colour)
        elif note is alike[cause][0]:
            yield concise.line(note, sources, colour) + _and_the_like(alike[cause][1:])


def _cause_of_unreadable(note: Finding) -> str:
    """The middle of "cannot analyse this cell: this is Python 2 syntax: ..."."""
    return note.message.split(": ")[1] if note.code == "OH001" else ""


def _and_the_like(notes: Sequence[Finding]) -> str:
    counts = Counter(inert(relative(note.span.path)) for note in notes)
    files = [f"{name} ({count:,})" if count > 1 else name for name, count in counts.items()]
    return f"  and {len(notes):,} more like it, in {some(files)}; --output-format concise lists them\n"


def lines(finding: Finding, sources: Sources, colour: bool, where: Callable[[Span], str]) -> Iterator[str]:
    last_row = max(span.row for span in (finding.span, *(each.span for each in finding.related)))
    margin = " " * len(str(last_row))

    def framed(text: str) -> str:
        return paint(text, "frame", colour)

    def excerpt(arrow: str, span: Span, mark: str, label: str, style: str) -> Iterator[str]:
        yield f"{margin}{framed(arrow)} {where(span)}"
        if line := sources.line(span, span.row):
            before, marked, after = _split(line, span)
            underline = f"{mark * max(width(marked), 1)} {inert(label)}".rstrip()
            yield framed(f"{margin} |")
            yield framed(f"{span.row:>{len(margin)}} |") + f" {before}{marked}{after}".rstrip()
            yield framed(f"{margin} |") + f" {' ' * width(before)}{paint(underline, style, colour)}"

    kind = paint(f"{finding.severity}[{finding.code}]", finding.severity, colour)
    yield kind + paint(f": {inert(finding.message)}", "bold", colour)
    yield from excerpt("-->", finding.span, "^", finding.label, finding.severity)
    for each in finding.related:
        yield from () if each.is_incidental else excerpt(":::", each.span, "-", each.message, "frame")
    if passed := [where(each.span) for each in finding.related if each.is_incidental]:
        yield f"{margin} {framed('=')} {paint('trail', 'bold', colour)}: also through {some(passed)}"
    yield f"{margin} {framed('=')} {paint('help', 'bold', colour)}: {inert(advice(finding))}"


def _split(line: str, span: Span) -> tuple[str, str, str]:
    start = span.column - 1
    end = span.end_column - 1 if span.end_row == span.row else len(line)
    first, last = max(start - _CONTEXT, 0), start + 2 * _CONTEXT
    parts = (
        "..." * bool(first) + line[first:start],
        line[start : min(end, last)],
        line[end:last] + "..." * (len(line) > last),
    )
    before, marked, after = (inert(part.replace("\t", "    ")) for part in parts)
    return before, marked, after
