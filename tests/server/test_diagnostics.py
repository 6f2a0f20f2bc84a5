from pathlib import Path

import pytest
from lsprotocol import types
from pygls.uris import to_fs_path

from tests.projects import COMPILE, DATA, FAULTY, FIT, FRAGILE, MODEL, fixed, lint, write
from tests.server.editor import uri_of

pytestmark = pytest.mark.asyncio(loop_scope="session")
LOSS = '"categorical_crossentropy"'
IMPORTER = "import keras\nfrom data import x, y\n" + MODEL + COMPILE + FIT
ENCODING = "y = keras.utils.to_categorical(y, 10)\n"


async def test_unsaved_text_is_checked_as_it_changes(editor):
    write({"train.py": fixed(FAULTY)})
    uri = editor.open("train.py")
    assert await editor.codes(uri) == []
    editor.replace(uri, "sparse_", "")
    (found,) = await editor.diagnostics(uri)
    assert (found.code, found.source, found.severity) == ("OH201", "onehot-lint", types.DiagnosticSeverity.Error)
    assert found.range == editor.range_of(uri, LOSS)
    editor.close(uri)
    await editor.until(lambda: not editor.published[uri][-1].diagnostics)


async def test_the_trail_and_the_page(editor):
    uri = editor.open("train.py", FAULTY)
    (found,) = await editor.diagnostics(uri)
    trail = {each.location.range.start.line: each.message for each in found.related_information}
    assert trail == {1: "integers 0 to 9, shape (n,)", 2: "the output: 10 units, softmax", 4: "they meet here"}
    page = Path(to_fs_path(found.code_description.href)).read_text(encoding="utf-8")
    assert page.startswith("# OH201 categorical-loss-on-integers\n")


@pytest.mark.parametrize("name", ["untitled:Untitled-1", "数字 #1%.py", "as_a_script.ipynb", "no_suffix"])
async def test_names(editor, name):
    assert await editor.codes(editor.open(name, FRAGILE)) == ["OH101"]


async def test_an_unsaved_import_counts_until_it_is_closed(editor):
    write({"data.py": DATA, "train.py": IMPORTER})
    train, data = editor.open("train.py"), editor.open("data.py")
    await editor.comes_to_show(train, ["OH201"])
    editor.replace(data, "load_data()\n", f"load_data()\n{ENCODING}")
    await editor.comes_to_show(train, [])
    editor.close(data)
    await editor.comes_to_show(train, ["OH201"])


async def test_an_import_that_changes_on_disk(editor):
    write({"data.py": DATA + ENCODING, "train.py": IMPORTER})
    uri = editor.open("train.py")
    assert await editor.codes(uri) == []
    assert [each.method for each in editor.registered] == [types.WORKSPACE_DID_CHANGE_WATCHED_FILES]
    write({"data.py": DATA})
    editor.announce("data.py")
    await editor.comes_to_show(uri, ["OH201"])


async def test_a_finding_in_a_closed_file_is_shown_on_its_trail(editor):
    write({"data.py": DATA, "train.py": IMPORTER})
    (found,) = await editor.diagnostics(editor.open("data.py"))
    assert found.range.start.line == 1
    home = found.related_information[0].location
    assert (home.uri, home.range.start.line) == (uri_of("train.py"), 3)


async def test_a_settings_file_saved_or_not(editor):
    code = "import yaml\nconfig = yaml.safe_load(open('config.yaml'))\n" + fixed(FAULTY)
    write({"config.yaml": "classes: 10\n", "train.py": code.replace("Dense(10", "Dense(config['classes']")})
    uri = editor.open("train.py")
    assert await editor.codes(uri) == []
    write({"config.yaml": "classes: 5\n"})
    editor.announce("config.yaml")
    await editor.comes_to_show(uri, ["OH203"])
    editor.open("config.yaml", "classes: 10\n", "yaml")
    await editor.comes_to_show(uri, [])


async def test_pyproject_and_a_mistake_in_it(editor):
    uri = editor.open("train.py", FAULTY)
    assert await editor.codes(uri) == ["OH201"]
    for table, codes in (('ignore = ["OH201"]', []), ("", ["OH201"]), ("ignor = []", []), ("", ["OH201"])):
        write({"pyproject.toml": f"[tool.onehot-lint]\n{table}\n"})
        editor.announce("pyproject.toml")
        await editor.comes_to_show(uri, codes)
    assert len([each for each in editor.client.messages if "pyproject.toml: unknown key `ignor`" in each.message]) == 1


async def test_what_is_excluded_or_in_the_baseline_is_not_shown(editor):
    write({"train.py": FAULTY})
    lint("--write-baseline", "known.json")
    write({"pyproject.toml": '[tool.onehot-lint]\nexclude = ["old"]\nbaseline = "known.json"\n'})
    shown = [await editor.codes(editor.open(name, FAULTY)) for name in ("train.py", "old/train.py", "new.py")]
    assert shown == [[], [], ["OH201"]]


async def test_a_half_typed_line_neither_flickers_nor_adds_an_error(editor):
    uri = editor.open("train.py", FAULTY)
    await editor.diagnostics(uri)
    for old, new in (("model =", "size = (\nmodel ="), ("(\n", "(1,\n\n"), ("(x, y)\n", "(x, y, ep\n")):
        editor.replace(uri, old, new)
        assert [(each.code, each.range) for each in await editor.diagnostics(uri)] == [
            ("OH201", editor.range_of(uri, LOSS))
        ]
    editor.replace(uri, LOSS, '"spa')
    assert await editor.codes(uri) == []


async def test_a_half_typed_import_keeps_its_importers_findings(editor):
    write({"data.py": DATA, "train.py": IMPORTER})
    train, data = editor.open("train.py"), editor.open("data.py")
    await editor.diagnostics(data)
    editor.replace(data, "load_data()\n", "load_data()\ndef more(\n")
    editor.replace(train, FIT, f"{FIT}\n")
    assert await editor.codes(train) == ["OH201"]


async def test_a_file_that_never_parsed(editor):
    assert await editor.codes(editor.open("train.py", FAULTY + "def (\n")) == []


@pytest.mark.parametrize("start_of_file", ["", "\ufeff", "\f\n# \u2028 \x85\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_positions(editor, start_of_file, newline):
    text = (start_of_file + FAULTY.replace("model.compile", '名字 = "模型😀"; model.compile')).replace("\n", newline)
    uri = editor.open("train.py", fixed(text))
    editor.replace(uri, "sparse_", "")
    assert [each.range for each in await editor.diagnostics(uri)] == [editor.range_of(uri, LOSS)]
    assert editor.result_of((await editor.actions(uri))[0]) == {uri: fixed(text)}
    assert "**Loss**" in await editor.hover(uri, LOSS)


async def test_a_plain_client_that_counts_bytes_and_watches_no_files(start):
    editor = await start(
        capabilities=types.ClientCapabilities(general=types.GeneralClientCapabilities(position_encodings=["utf-8"]))
    )
    text = IMPORTER.replace("model.compile", 'name = "模型😀"; model.compile')
    write({"data.py": DATA, "train.py": text})
    uri = editor.open("train.py")
    assert editor.offered.position_encoding == "utf-8"
    assert [each.range for each in await editor.diagnostics(uri)] == [editor.range_of(uri, LOSS)]
    action = (await editor.actions(uri))[0]
    assert action.edit.document_changes is None
    assert editor.result_of(action) == {uri: fixed(text)}
    assert (await editor.hover(uri, "y)")).startswith("Labels\n- Form: class indices")
    write({"data.py": DATA + ENCODING})
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri)))
    await editor.comes_to_show(uri, [])
    write({"data.py": DATA})
    assert len(await editor.actions(uri)) == 2
