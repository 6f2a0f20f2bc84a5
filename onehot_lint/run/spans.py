"""Where a site of the analysis is in the user's files."""

from __future__ import annotations

from onehot_lint.findings import Span
from onehot_lint.values.trail import Frame, Site


def in_file(site: Site) -> Site:
    """Code held in a string is reported at that string."""
    host = site.frame.parsed.host
    return site if host is None else Site(host[1], Frame(host[0], site.frame.scope, site.frame.function))


def span_of(site: Site) -> Span:
    site = in_file(site)
    parsed = site.frame.parsed
    return parsed.cell.span(*parsed.positions.of(site.node)) if site.node is not parsed.tree else parsed.cell.span(0, 0)
