"""What users wrote for 0.1.0 means what it meant. The expected values were recorded by 0.1.0 itself."""

import json

import pytest

from tests.compatibility import observing
from tests.compatibility.observing import EVERY_RULE, enter, run, verdict
from tests.projects import read

THEN = json.loads(read(observing.RECORDED))


def test_every_setting_has_the_effect_that_it_had(project):
    enter("settings", project)
    assert all(THEN["settings"].values()), "each key must have an effect on the fixture"
    assert observing.settings() == THEN["settings"]


def test_every_form_of_comment_hides_what_it_hid(project):
    enter("comments", project)
    assert observing.comments() == THEN["comments"]


def test_the_examples_of_the_api_print_the_same(project):
    enter("api", project)
    assert observing.api() == THEN["api"]


def test_no_option_rule_json_key_or_field_is_gone_or_has_moved(project):
    enter("faults", project)
    assert set(THEN["interface"]) - set(observing.interface()) == set()


def entries():
    rows = json.loads(read("known.json"))["findings"]
    return [(row["file"], row["code"], row["fingerprint"], row["count"]) for row in rows]


@pytest.fixture
def old_rules(project):
    enter("faults", project)
    return "--select=" + ",".join({code for _, code, _, _ in entries()})


def test_the_baseline_hides_each_rule_in_scripts_and_notebooks(old_rules):
    assert len(verdict(old_rules)[1:]) == len(entries()) == 2 * 35
    assert verdict(old_rules, "--baseline=known.json", "--fail-on=note") == ["exit 0"]


def test_the_new_rules_take_over_none_of_its_findings(old_rules):
    before = entries()
    run(EVERY_RULE, "--write-baseline=known.json")
    assert [entry for entry in entries() if entry[1] != "OH111"] == before
