import os

import pytest

from tests.projects import COMPILE, DATA, FAULTY, FIT, LOGITS, MODEL, TWO_FILES, fixed, lint, read, write
from tests.server.editor import uri_of

pytestmark = pytest.mark.asyncio(loop_scope="session")
HELPER = f"import keras\ndef build():\n    {MODEL}    {COMPILE}    return model\n"
CALLER = f"{DATA}from nets.helper import build\nmodel = build()\n{FIT}"


async def test_a_safe_fix_is_preferred_and_changes_nothing_by_itself(editor):
    write({"train.py": FAULTY})
    uri = editor.open("train.py")
    fix, ignore = await editor.actions(uri)
    assert (fix.title, fix.is_preferred) == ("OH201: use sparse_categorical_crossentropy", True)
    assert (ignore.title, ignore.is_preferred) == ("OH201: ignore here", False)
    assert editor.result_of(fix) == {uri: fixed(FAULTY)}
    assert fix.edit.document_changes[0].text_document.version == editor.versions[uri]
    assert await editor.actions(uri, where=editor.range_of(uri, "import")) == []
    editor.replace(uri, FIT, f"{FIT}\n")
    assert (await editor.codes(uri), read("train.py")) == (["OH201"], FAULTY)


async def test_an_unsafe_fix_is_marked_and_not_among_all(editor):
    uri = editor.open("train.py", LOGITS)
    fix, _ = await editor.actions(uri)
    assert fix.title.startswith("OH207 (unsafe): ")
    assert not fix.is_preferred
    assert await editor.actions(uri, "source.fixAll") == []


async def test_fix_all_is_what_the_command_does(editor):
    text = FAULTY + LOGITS.removeprefix(DATA).replace("model", "other") + "rows = keras.utils.to_categorical(y)"
    write({"train.py": text})
    uri = editor.open("train.py")
    (action,) = await editor.actions(uri, "source.fixAll")
    lint("--fix", "train.py")
    assert editor.result_of(action) == {uri: read("train.py")} != {uri: text}


async def test_a_fix_across_files(editor):
    write(TWO_FILES)
    uri = editor.open("data.py")
    texts = editor.result_of((await editor.actions(uri))[0], {uri_of("test.py"): TWO_FILES["test.py"]})
    lint("--fix")
    assert texts == {uri_of(name): read(name) for name in TWO_FILES}


async def test_no_fix_edits_an_excluded_file(editor):
    write(TWO_FILES | {"pyproject.toml": '[tool.onehot-lint]\nexclude = ["data.py"]\n'})
    uri = editor.open("test.py")
    for action in await editor.actions(uri):
        assert editor.result_of(action).keys() == {uri}


async def test_no_fix_for_a_file_that_changed_unannounced(editor):
    write(TWO_FILES)
    uri = editor.open("data.py")
    await editor.diagnostics(uri)
    write({"test.py": "\n\n" + TWO_FILES["test.py"]})
    assert [each.title for each in await editor.actions(uri)] == ["OH101: ignore here"]


async def test_a_fix_is_not_offered_again_once_its_file_has_changed(editor):
    write({"nets/helper.py": HELPER, "train.py": CALLER})
    uri = editor.open("train.py")
    assert len(await editor.actions(uri)) == len(await editor.actions(uri, "source.fixAll")) == 1
    write({"nets/helper.py": "\n" + HELPER})
    assert await editor.actions(uri) == await editor.actions(uri, "source.fixAll") == []
    editor.announce("nets/helper.py")
    (action,) = await editor.actions(uri)
    helper = uri_of("nets/helper.py")
    assert editor.result_of(action, {helper: "\n" + HELPER}) == {helper: "\n" + fixed(HELPER)}


@pytest.mark.parametrize(("encoding", "word"), [("latin-1", "é中"), ("gbk", "中文😀"), ("gbk", "中文"), ("asci", "é")])
async def test_edits_fit_the_text_whatever_encoding_it_declares(editor, encoding, word):
    text = f"# coding: {encoding}\n" + FAULTY.replace(COMPILE, f'name = "{word}"; {COMPILE}')
    uri = editor.open("train.py", text)
    fix, _ = await editor.actions(uri)
    (fix_all,) = await editor.actions(uri, "source.fixAll")
    assert editor.result_of(fix) == editor.result_of(fix_all) == {uri: fixed(text)}


async def test_a_file_in_a_legacy_encoding_is_edited_only_when_open(editor):
    text = f"# coding: gbk\n# 模型\n{HELPER}"
    write({"nets/helper.py": text.encode("gbk"), "train.py": CALLER})
    assert await editor.actions(editor.open("train.py")) == []
    helper = editor.open("nets/helper.py", text)
    assert editor.result_of((await editor.actions(helper))[0]) == {helper: fixed(text)}


@pytest.mark.parametrize("is_a_caller", [True, False])
async def test_a_half_typed_caller_counts_against_a_fix(editor, is_a_caller):
    write({"nets/helper.py": HELPER, "train.py": CALLER, "other.py": "pass\n"})
    helper, other = editor.open("nets/helper.py"), editor.open("other.py")
    await editor.diagnostics(other)
    caller = CALLER.replace(FIT, "model.fit(x, keras.utils.to_categorical(y, 10))\n")
    editor.replace(other, "pass", f"{caller if is_a_caller else DATA}print(")
    assert any(each.is_preferred for each in await editor.actions(helper)) != is_a_caller
    assert bool(await editor.actions(helper, "source.fixAll")) != is_a_caller


@pytest.mark.parametrize("root", [".", "../link_to_{}"])
async def test_a_file_that_is_open_through_a_linked_folder(start, project, root):
    write({"nets/helper.py": HELPER, "train.py": CALLER})
    os.symlink("nets", "alias")
    os.symlink(project, f"../link_to_{project.name}")
    root, editor = os.path.abspath(root.format(project.name)), await start()
    train, helper = editor.open(f"{root}/train.py"), editor.open(f"{root}/alias/helper.py", "\n" + HELPER)
    assert editor.result_of((await editor.actions(helper))[0]) == {helper: "\n" + fixed(HELPER)}
    assert await editor.actions(train) == []


async def test_no_action_while_a_line_is_half_typed(editor):
    uri = editor.open("train.py", FAULTY)
    await editor.diagnostics(uri)
    editor.replace(uri, FIT, f"{FIT}y = (")
    assert await editor.codes(uri) == ["OH201"]
    assert await editor.actions(uri) == await editor.actions(uri, "source.fixAll") == []


async def test_a_fix_that_the_analysis_does_not_confirm_is_not_offered(sabotaged):
    uri = sabotaged.open("refuse_fixes.py", FAULTY)
    assert [each.title for each in await sabotaged.actions(uri)] == ["OH201: ignore here"]
    assert await sabotaged.actions(uri, "source.fixAll") == []


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        (")\n", ")  @\n"),
        (")  # why\n", ")  # why  @\n"),
        (', \\\n    run_eagerly="""a\nb""")\n', ', \\\n    run_eagerly="""a\nb""")  @\n'),
    ],
)
async def test_ignore_here(editor, ending, expected):
    uri = editor.open("train.py", FAULTY.replace('entropy")\n', f'entropy"{ending}'))
    text = editor.result_of((await editor.actions(uri))[-1])[uri]
    assert expected.replace("@", "# onehot-lint: ignore[OH201]") + FIT in text
    editor.replace(uri, editor.texts[uri], text)
    assert await editor.codes(uri) == []
