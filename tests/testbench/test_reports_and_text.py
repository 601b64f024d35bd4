import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadtest.service.agents.steps import calls_of
from roadtest.testbench import report, richtext
from roadtest.testbench.catalog import load_catalog, parameter_combinations_as_str
from roadtest.testbench.report import BadReport, Report, zipped
from roadtest.testbench.richtext import escape_html, visible_text, with_block
from roadtest.testbench.standin import Draft, project_from, sample_project
from tests.support.project import SHARED, needs_shared

TREE = {"cycle_structure.json": {"nodes": []}}


def test_a_report_that_was_unpacked_edited_and_zipped_again_reads_the_same():
    original, again = sample_project().report({}, True), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(original)) as old, zipfile.ZipFile(again, "w") as new:
        for name in old.namelist():
            new.writestr(f"__MACOSX/export/._{name}", b"\0")
            new.writestr(f"export\\{name}", old.read(name).decode().encode("utf-8-sig"))
    assert load_catalog(Report(again.getvalue(), "a")) == load_catalog(Report(original, "b"))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "not a zip"),
        (zipped(TREE)[:-10], "not a zip"),
        (zipped({"report.xml": ""}), "not as XML"),
        (zipped({"tov_structure.json": [1]}), "not a test structure"),
        (zipped({**TREE, "../x.json": 1}), "outside its own folder"),
        (zipped({**TREE, "/x.json": 1}), "outside its own folder"),
        (zipped({**TREE, "C:\\x.json": 1}), "outside its own folder"),
        (zipped({**TREE, "a": "x" * 6000, "b": "x" * 6000}), "unpacks to more than"),
        (zipped({**TREE, **dict.fromkeys("abcdef")}), "unpacks to more than"),
        (zipped({"cycle_structure.json": "x" * 2000}), "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_report_is_refused(content, said, monkeypatch):
    for name, limit in {"UNPACKED_BYTES": 10_000, "ENTRIES": 5, "ENTRY_BYTES": 1000}.items():
        monkeypatch.setattr(report, name, limit)
    with pytest.raises(BadReport, match=said):
        Report(content, "it.zip")


def test_values_cannot_break_the_parameter_table():
    draft = Draft(name="n", steps=["${b}"], cases=[{"values": {"b": "x|y\nz", "a": "1"}}])
    content = project_from("p", {"t": [draft]}).report({}, False)
    table = parameter_combinations_as_str(load_catalog(Report(content, "r"))["RT-TC-1"])
    assert table.splitlines()[::2] == [
        "| uniqueID | ${a} | ${b} |",
        "| RT-TC-1-PC-1 | 1 | x\\|y z |",
    ]


@needs_shared
def test_a_real_test_case_becomes_sentences_with_its_values():
    found = Report((SHARED / "data/testbench/cycle_report_4.0.zip").read_bytes(), "real")
    calls = calls_of(found.set_files("iTB-TC-10900").cases["iTB-TC-10900-PC-149595"])
    assert calls[4].text == 'Zubehör wählen (Zubehörname = "Fußmatten")'
    assert [call.number for call in calls if call.is_check] == ["7"]


@pytest.mark.parametrize(
    "document",
    [
        "",
        "<html><body/></html>",
        "text",
        '<HTML><head><title>t</title></head><BODY a="b"><div>text</div></BODY></HTML>',
    ],
)
@given(first=st.text(), second=st.text(min_size=1))
def test_a_block_is_replaced_and_nothing_else_changes(document, first, second):
    once = with_block(document, "me", f"<div>{escape_html(first)}</div>", on_top=True)
    once = with_block(once, "other", "theirs")
    twice = with_block(once, "me", f"<p>{escape_html(second)}</p>")
    assert twice.count("data-roadtest") == 2
    assert with_block(with_block(twice, "me", None), "other", None) == richtext.as_document(
        document
    )


def test_a_block_is_found_after_reformatting_and_kept_once_a_person_typed_in_it():
    written = with_block("", "me", "<b>Our</b> review")
    reformatted = (
        written.replace('"', "'").replace("<b>", "\n  <strong>").replace("</b>", "</strong>")
    )
    assert visible_text(with_block(reformatted, "me", "New")) == "New"
    edited = written.replace("review", "review. I disagree")
    assert visible_text(with_block(edited, "me", "New")) == "Our review. I disagree\nNew"


def test_text_is_read_from_the_body_only():
    page = "<head><style>p{}</style></head><body><p>a &amp;\n b</p><script>x</script><li>c</body>"
    assert richtext.extract_text_from_html_body(page) == "a & b\nc"
    assert richtext.extract_text_from_html_body("<p>no body</p>") == ""
    assert richtext.strip_html_body_tags("<html><body><p>a</p></body></html>") == "<p>a</p>"
