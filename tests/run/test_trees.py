from types import SimpleNamespace

from onehot_lint.run import trees


def test_modules_that_are_needed_once_do_not_push_out_a_shared_one(monkeypatch):
    monkeypatch.setattr(trees, "MAX_KEPT_MARKS", 100)
    kept, shared = trees.Trees(), SimpleNamespace(marks=40)
    kept.keep("base.py", "1", shared)
    assert kept.kept("base.py", "1") is shared
    for number in range(20):
        kept.keep(f"model{number}.py", "1", SimpleNamespace(marks=20))
    assert kept.kept("base.py", "1") is shared
    assert kept.kept("model0.py", "1") is None


def test_an_earlier_text_of_a_file_is_dropped():
    kept = trees.Trees()
    kept.keep("data.py", "1", SimpleNamespace(marks=1))
    assert kept.kept("data.py", "2") is None
    assert kept.kept("data.py", "1") is None
