import pytest

from tests.projects import DATA, FAULTY, FIT, LOGITS, TWO_FILES, fixed, lint, read, write
from tests.server.editor import uri_of

pytestmark = pytest.mark.asyncio(loop_scope="session")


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
