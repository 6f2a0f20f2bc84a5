"""Reports an `onehot-lint: ignore` comment that hides nothing, or that names no rule.

## Why is this bad?
A stale comment will hide the next real fault on its line, and a misspelt one hides nothing. A declaration such
as `# onehot-lint: labels[1..5]` that is malformed or misplaced is reported too, since it declares nothing.

## When it stays silent
On comments for rules that are not selected, and on `# noqa`, which other linters share.

## Fix
Removes the unused names, or the whole comment but for its reason. Safe. There is none for a misspelt or missing name,
or for a comment that may be meant for a finding nearby: such a comment also stops that finding's fix.
"""
