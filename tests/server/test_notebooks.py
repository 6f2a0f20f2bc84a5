import json

import pytest

from tests.projects import COMPILE, DATA, FIT, MODEL, fixed, notebook, write

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_findings_lie_in_their_cells(editor):
    data, model, fit = editor.open_notebook("digits.ipynb", f"%pip install keras\n{DATA}", MODEL + COMPILE, FIT)
    (found,) = await editor.diagnostics(model)
    assert found.range == editor.range_of(model, '"categorical_crossentropy"')
    assert [each.location.uri for each in found.related_information] == [data, model, fit]
    assert await editor.codes(data) == await editor.codes(fit) == []
    assert "load_data()` (cell 2, line 3)" in await editor.hover(fit, "y)")
    assert await editor.hints(data) == [(2, 5, ": integers 0 to 9, shape (n,)")]


async def test_cells_that_are_edited_added_and_removed(editor):
    _, model = editor.open_notebook("digits.ipynb", DATA, fixed(MODEL + COMPILE + FIT))
    assert await editor.codes(model) == []
    (added,) = editor.splice_cells("digits.ipynb", 2, sources=["y = keras.utils.to_categorical(y, 10)"])
    await editor.comes_to_show(model, ["OH202"])
    editor.replace(model, "sparse_", "")
    assert await editor.codes(model) == []
    editor.splice_cells("digits.ipynb", 2, removed=[added])
    await editor.comes_to_show(model, ["OH201"])
    editor.splice_cells("digits.ipynb", 2, removed=[model])
    await editor.until(lambda: not editor.published[model][-1].diagnostics)


async def test_a_half_typed_cell_keeps_the_findings_of_the_others(editor):
    data, model = editor.open_notebook("digits.ipynb", f"!ls\n{DATA}", MODEL + COMPILE + FIT)
    await editor.diagnostics(model)
    editor.replace(data, "load_data()\n", "load_data()\nprint(x[")
    editor.replace(model, FIT, f"{FIT}\n")
    assert (await editor.codes(data), await editor.codes(model)) == ([], ["OH201"])


async def test_fixes_edit_cells_and_all_are_applied_once(editor):
    _, model = editor.open_notebook("digits.ipynb", DATA, MODEL + COMPILE + FIT)
    expected = {model: fixed(MODEL + COMPILE + FIT)}
    fix, ignore = await editor.actions(model)
    assert editor.result_of(fix) == expected
    assert "ignore[OH201]\nmodel.fit" in editor.result_of(ignore)[model]
    assert await editor.actions(model, "source.fixAll") == []
    markdown = next(iter(editor.texts))
    assert await editor.actions(markdown) == []
    assert [editor.result_of(each) for each in await editor.actions(markdown, "notebook.source.fixAll")] == [expected]


async def test_saved_outputs_count_for_unchanged_cells(editor):
    sources = "import numpy as np\nimport vendor\ny = np.array(vendor.load_labels())", "np.unique(y)", "print(y)"
    content = json.loads(notebook(*sources))
    output = {"output_type": "execute_result", "data": {"text/plain": ["array([1, 2, 3])"]}}
    for number, cell in enumerate(content["cells"][1:], 1):
        cell |= {"execution_count": number, "outputs": [output] * (number == 2)}
    write({"digits.ipynb": json.dumps(content)})
    _, looking, last = editor.open_notebook("digits.ipynb", *sources)
    assert "- Range: 1 to 3" in await editor.hover(last, "y)")
    editor.replace(looking, "np.unique(y)", "np.unique(y) ")
    assert await editor.hover(last, "y)") is None
