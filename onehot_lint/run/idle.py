"""The definitions of an entry that are not worth analysing unless something calls them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, cached_property

from onehot_lint.run.results import Job
from onehot_lint.run.survey import Surveys
from onehot_lint.run.topics import matters
from onehot_lint.source import outline

Ask = Callable[..., str]
_MEMBER = re.compile(r"(?:self|cls|super\([^()]*\))(?:\.(\w+)|(?=\())")


class Idle:
    """Functions and methods that lead to no loss, encoder or metric, and classes that have only such methods."""

    def __init__(self, job: Job, code: str, surveys: Surveys, ask: Ask) -> None:
        self._job, self._ask, code = job, ask, outline.plain(code)
        self._imports, self._texts = outline.imports(code), outline.definitions(code)
        self._vocabulary = surveys.vocabulary(code, self._imports)
        self._within = cache(self._find_within)

    def __contains__(self, name: str) -> bool:
        return name in self._within(name.partition(".")[0])

    @cached_property
    def _visible(self) -> set[str] | None:
        return outline.visible_names(self._texts, self._imports)

    def _find_within(self, name: str) -> set[str]:
        text = self._texts.get(name, "")
        kind, path = outline.kind(text), self._job.path
        if kind != "class":
            is_busy = not kind or matters(self._vocabulary.topics(text))
            return set() if is_busy or self._ask("reaching", path, name, "imported" * self._job.imported) else {name}
        members = outline.members(outline.header_and_body(text)[1])
        busy = set(self._ask("offers", path, name).split())
        for member, body in members:
            topics = self._vocabulary.topics(body)
            for reference in () if matters(topics) else outline.references(body, self._visible):
                topics |= 0 if matters(topics) else int(self._ask("near", path, reference))
            if matters(topics):
                busy.add(member)
        busy = _with_users(busy, members)
        idle = {f"{name}.{member}" for member, _ in members if member not in busy}
        return idle | {name} if busy.isdisjoint(member for member, _ in members) else idle


def _with_users(busy: set[str], members: list[tuple[str, str]]) -> set[str]:
    uses = [(member, {each or "forward" for each in _MEMBER.findall(body)}) for member, body in members]
    while fresh := {member for member, used in uses if member not in busy and not used.isdisjoint(busy)}:
        busy = busy | fresh
    return busy
