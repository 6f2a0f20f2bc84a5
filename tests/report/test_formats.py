import json
import os
import re
from urllib.parse import unquote

import pytest

from tests.projects import COMPILE, DATA, FAULTY, FIT, FRAGILE, MODEL, findings, fixed, lint, notebook, read, write

pytestmark = pytest.mark.usefixtures("project")

AWKWARD_NAME = "::error a,b%0A\n\x1b[2J {0}.py"


def output(name, *arguments, **environment):
    return lint(f"--output-format={name}", *arguments, **environment).stdout


def sarif_run(**environment):
    return json.loads(output("sarif", **environment))["runs"][0]


def annotations(**environment):
    """Read as GitHub's runner reads them."""
    for line in output("github", **environment).splitlines():
        kind, properties, message = re.fullmatch(r"::(\w+) (.*?)::(.*)", line).groups()
        pairs = (each.split("=", 1) for each in properties.split(","))
        yield {"kind": kind, "message": unquote(message)} | {key: unquote(value) for key, value in pairs}


def test_full():
    write({"train.py": "\n" * 9 + "# onehot-lint: ignore[OH101]\n"})
    assert output("full") == (
        "warning[OH002]: this comment hides no OH101 finding\n"
        "  --> train.py:10:1\n"
        "   |\n"
        "10 | # onehot-lint: ignore[OH101]\n"
        "   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^\n"
        "   = help: remove the comment (safe fix)\n\n"
    )


def test_full_shows_the_trail_in_other_files():
    write({"data.py": DATA, "train.py": FAULTY.replace(DATA, "import keras\nfrom data import x, y\n")})
    assert " ::: data.py:2:13\n  |\n2 | (x, y), _ = keras.datasets.mnist.load_data()\n  |             ---" in output(
        "full"
    )


def test_a_file_that_only_passes_the_labels_on_gets_no_excerpt():
    script = DATA + "from keeping import kept\n" + MODEL + COMPILE + "model.fit(x, kept(y))\n"
    write({"train.py": script, "keeping.py": "def kept(labels):\n    return labels\n"})
    assert "  = trail: also through keeping.py:1:5\n" in output("full")
    assert "def kept" not in output("full")
    assert "keeping.py" not in output("github")
    assert "keeping.py" in [each["filename"] for each in findings()[0]["related"]]


def test_concise():
    write({"a.ipynb": notebook(DATA, MODEL + COMPILE + FIT), "b.py": "model.fit(x, y, loss"})
    first, second = output("concise", "a.ipynb", "b.py").splitlines()
    assert first.startswith("a.ipynb:cell 3:2:28: error[OH201] [*] categorical_crossentropy ")
    assert second.startswith("b.py:1:10: note[OH001] cannot analyse ")


def test_json_follows_the_contract():
    write({"src/train.py": FAULTY})
    (item,) = findings()
    place = {
        "filename": "src/train.py",
        "cell": None,
        "location": {"row": 4, "column": 28},
        "end_location": {"row": 4, "column": 54},
    }
    assert item.keys() == {"code", "name", "severity", "message", "help", "related", "fix", *place}
    assert (
        item.items() >= (place | {"code": "OH201", "name": "categorical-loss-on-integers", "severity": "error"}).items()
    )
    assert item["related"][0].keys() == {"message", *place}
    assert item["fix"]["applicability"] == "safe"
    assert item["fix"]["edits"] == [place | {"content": '"sparse_categorical_crossentropy"'}]


def test_json_columns_count_code_points():
    write({"train.py": DATA + MODEL + '"标😀"; ' + COMPILE + FIT})
    assert findings()[0]["location"] == {"row": 4, "column": 34}


def test_a_clean_run_is_still_a_document():
    write({"train.py": fixed(FAULTY)})
    assert [output(name) for name in ("full", "concise", "github", "json", "gitlab")] == ["", "", "", "[]\n", "[]\n"]
    assert sarif_run()["results"] == []


def test_github_is_the_default_under_github_actions():
    write({"train.py": FAULTY})
    assert lint(GITHUB_ACTIONS="true").stdout == output("github")
    assert output("concise", GITHUB_ACTIONS="true") == output("concise")


def test_github_puts_errors_first():
    write({"a.py": FRAGILE, "b.py": "# onehot-lint: ignore\n", "c.py": FAULTY})
    error, warning, note = annotations()
    assert [each["kind"] for each in (error, warning, note)] == ["error", "warning", "notice"]
    assert error.items() >= {"file": "c.py", "line": "4", "endLine": "4", "col": "28", "endColumn": "54"}.items()
    assert error["message"].startswith("c.py:4:28: OH201 ")


def test_the_job_summary_is_appended_and_lists_every_finding():
    write({f"train_{number}.py": FAULTY for number in range(11)} | {"a|<b>.py": FAULTY, "summary.md": "earlier\n"})
    output("github", GITHUB_STEP_SUMMARY="summary.md")
    rows = [line for line in read("summary.md").splitlines() if line.startswith("| error |")]
    assert read("summary.md").startswith("earlier\n### onehot-lint\n")
    assert len(rows) == 12
    assert all(row.count("|") == 5 and "<" not in row for row in rows)


def test_sarif_has_what_github_requires():
    write({"src/训练 1.py": FAULTY})
    log = json.loads(output("sarif"))
    (run,) = log["runs"]
    assert (log["$schema"], log["version"]) == ("https://json.schemastore.org/sarif-2.1.0.json", "2.1.0")
    assert (run["tool"]["driver"]["name"], run["columnKind"]) == ("onehot-lint", "unicodeCodePoints")
    for rule in run["tool"]["driver"]["rules"]:
        assert rule["id"] and rule["help"]["text"]
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription"))
    (result,) = run["results"]
    assert (result["ruleId"], result["level"]) == ("OH201", "error")
    assert list(result["partialFingerprints"]) == ["onehotLint/v1"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/%E8%AE%AD%E7%BB%83%201.py"},
        "region": {"startLine": 4, "startColumn": 28, "endLine": 4, "endColumn": 54},
    }


def test_sarif_links_to_each_place_on_the_trail():
    write({"train.py": FAULTY})
    (result,) = sarif_run()["results"]
    links = re.findall(r"\]\((\d+)\)", result["message"]["text"])
    assert links == [str(each["id"]) for each in result["relatedLocations"]]
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 2


def test_sarif_escapes_braces_and_brackets():
    write({"train.py": "# onehot-lint: ignore[{0}]\n"})
    assert "`{{0}}`" in sarif_run()["results"][0]["message"]["text"]
    write({"train.py": "keras.utils.to_categorical[1)\n"})
    assert r"'\['" in sarif_run()["results"][0]["message"]["text"]


def test_sarif_says_when_the_run_failed():
    write({"train.py": FAULTY})
    os.chmod("train.py", 0o444)
    (invocation,) = json.loads(output("sarif", "--fix"))["runs"][0]["invocations"]
    assert invocation["executionSuccessful"] is False
    assert invocation["toolExecutionNotifications"][0]["message"] == {"text": "not fixed: the file is read-only"}


def test_gitlab():
    write({"a.py": FAULTY, "b.py": FRAGILE})
    error, note = json.loads(output("gitlab"))
    assert (error["check_name"], error["severity"], note["severity"]) == (
        "categorical-loss-on-integers",
        "major",
        "info",
    )
    assert error["description"].startswith("OH201: ")
    assert error["location"] == {"path": "a.py", "lines": {"begin": 4, "end": 4}}


def test_fingerprints_are_distinct_and_survive_moved_lines():
    def fingerprints():
        in_sarif = [each["partialFingerprints"]["onehotLint/v1"] for each in sarif_run()["results"]]
        assert in_sarif == [each["fingerprint"] for each in json.loads(output("gitlab"))]
        return in_sarif

    write({"a.py": FAULTY + FAULTY, "b.py": FAULTY})
    before = fingerprints()
    write({"a.py": "\n\n" + FAULTY + FAULTY})
    assert len(set(before)) == 3
    assert fingerprints() == before


def test_ci_paths_are_relative_to_the_repository(project, monkeypatch):
    write({"src/train.py": FAULTY})
    monkeypatch.chdir("src")
    (result,) = sarif_run(GITHUB_WORKSPACE=str(project))["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/train.py"
    assert next(annotations(GITHUB_WORKSPACE=str(project)))["file"] == "src/train.py"
    assert json.loads(output("gitlab", CI_PROJECT_DIR=str(project)))[0]["location"]["path"] == "src/train.py"


def test_ci_formats_point_into_the_json_of_a_notebook():
    text = notebook(DATA, MODEL + COMPILE + FIT)
    row = next(row for row, line in enumerate(text.splitlines(), 1) if "model.compile" in line)
    write({"train.ipynb": text})
    (annotation,), (result,), (item,) = annotations(), sarif_run()["results"], json.loads(output("gitlab"))
    assert (annotation["line"], "col" in annotation) == (str(row), False)
    assert (
        result["locations"][0]["physicalLocation"]["region"]["startLine"] == item["location"]["lines"]["begin"] == row
    )
    assert annotation["message"].startswith("train.ipynb:cell 3:2:28: ")
    assert result["message"]["text"].startswith("cell 3, line 2: ")
    assert item["description"].startswith("OH201: cell 3, line 2: ")


@pytest.mark.parametrize("name", ["full", "concise", "json", "gitlab", "sarif", "github"])
def test_awkward_names_and_source_stay_text(name):
    write({AWKWARD_NAME: DATA + MODEL + COMPILE.rstrip() + "  # \x1b[2J\x07\u202e\n" + FIT})
    result = lint(f"--output-format={name}", AWKWARD_NAME)
    lines = (result.stdout + result.stderr).split("\n")
    assert result.exit_code == 1
    assert all(line.isprintable() for line in lines)
    assert sum(bool(re.match(r"\s*::\w", line)) for line in lines) == (name == "github")


def test_github_escapes_a_file_name_reversibly():
    write({"a,b::c%0A\n.py": FAULTY})
    assert [each["file"] for each in annotations()] == ["a,b::c%0A\n.py"]


def test_trace_tells_known_from_lost():
    write({"train.py": "import keras\nx, y = fetch()\n" + MODEL + COMPILE + FIT})
    result = lint("--trace")
    heading, labels, head, loss, missing, needs = result.stdout.strip().splitlines()
    assert (result.exit_code, heading) == (0, "train.py:5:1: keras training")
    assert re.fullmatch(r"  labels  unknown: .+ \(lost at train.py:2:\d+\)", labels)
    assert re.fullmatch(r"  head    .*softmax.* \(from train.py:3:\d+\)", head)
    assert loss.startswith("  loss    categorical_crossentropy")
    assert missing == "  missing label form, label range, class count"
    assert re.fullmatch(r"  needs   train.py:2:\d+: a comment such as `# onehot-lint: labels.+", needs)
    assert "1 training call seen, 0 fully checked (--trace says why)." in lint().stderr

    (trace,) = findings("--trace")
    assert [trace[stage]["known"] for stage in ("labels", "head", "loss")] == [False, True, True]
    assert trace["labels"]["place"]["location"]["row"] == 2
    assert (trace["framework"], trace["role"], trace["classifier"]) == ("keras", "training", True)
