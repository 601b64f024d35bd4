"""Cuts a document at its headings, be they `## Steps`, `**Steps**` or `Steps:`."""

import re
from dataclasses import dataclass, field

from roadtest.ui.readers import wording
from roadtest.ui.readers.items import FENCE, MARKER, labelled
from roadtest.ui.readers.labels import Part, part_of

INFORMAL = 7
"""The level of a heading that is only a label or a bold line."""
CASE_TITLE = re.compile(
    r"(?:(?i:test ?case|testfall|test|scenario|szenario|case) ?(?:#?\d+\b[.:)]?|:)"
    r"|(?P<key>[A-Z]{1,10}[-_]?(?:[A-Z]{1,10}[-_]?)?\d+(?:[-_.]\d+)*)(?: ?[:–—]| -|$))"
    r" *(?P<name>.*)"
)

_HASHES = re.compile(r" {0,3}(#{1,6})(?: +|(?=[A-ZÄÖÜ]))(.*)")
_BOLD = re.compile(r"(\*\*|__)([^*_]+)\1:?")
_RULE = re.compile(r" {0,3}([-=*_])(?: ?\1){2,}")
_STEP = re.compile(r"(?:(?:step|schritt) ?\d+[.:)]?(?: [-–—])?(?: +|$)|\d+[.)] +)(.*)", re.I)
_TITLES = (Part.NAME, Part.KEY)
_SECTIONS = (
    Part.DESCRIPTION, Part.PRECONDITIONS, Part.ACTION, Part.DATA, Part.EXPECTED,
    Part.POSTCONDITIONS, Part.TAGS, Part.BOOKKEEPING,
)  # fmt: skip


@dataclass
class Section:
    title: str = ""
    level: int = 0
    part: Part | None = None
    is_step: bool = False
    """It is headed `Step 3`."""
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n")


def sections_in(text: str) -> list[Section]:
    """The first has no title, and holds what stands above every heading."""
    sections, fenced = [Section()], False
    lines = [line.rstrip().expandtabs(4) for line in text.split("\n")]
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        current = sections[-1]
        fenced ^= bool(FENCE.match(line))
        alone = not current.lines or not current.lines[-1]
        if not fenced and _RULE.fullmatch(line):
            current.lines.append("")
        elif not fenced and (heading := _heading(line, following if alone else "", current)):
            sections.append(heading)
        else:
            current.lines.append(line)
    _tell_titles_from_labels(sections)
    return sections


def _tell_titles_from_labels(sections: list[Section]) -> None:
    """A test may well be called Notes or Validation, and such a part may well hold actions."""
    tops = [section for section in sections if section.level == 1]
    for section, following in zip(sections, [*sections[1:], Section()], strict=True):
        if section.part in (None, Part.ACTION, Part.PRECONDITIONS):
            continue
        is_title = len(tops) == 1 and section is tops[0] is sections[1] and not sections[0].text
        if is_title or (
            following.part is Part.ACTION and section.level < following.level < INFORMAL
        ):
            section.part = None
        elif section.level < INFORMAL and (
            section.part is Part.EXPECTED or section.title.casefold() == "background"
        ):
            lines = (
                line[m.end() :] if (m := MARKER.match(line)) else line for line in section.lines
            )
            actions = (wording.split_expectation(line)[0] for line in lines)
            section.part = Part.ACTION if any(map(wording.commands, actions)) else section.part


def _heading(line: str, following: str, current: Section) -> Section | None:
    if hashes := _HASHES.fullmatch(line):
        return _section(hashes[2].rstrip("# "), len(hashes[1]))
    if not line or line.startswith("  ") or len(line) > 200:
        return None
    bold, plain = _BOLD.fullmatch(line.strip()), wording.without_markup(line)
    if _STEP.fullmatch(plain) and (bold or not MARKER.match(line)):
        return _section(plain, INFORMAL)
    if MARKER.match(line):
        return None
    if _RULE.fullmatch(following) and following[0] in "=-" and not wording.QUOTED.search(line):
        return _section(line, 1 if following[0] == "=" else 2)
    label = bold[2] if bold else plain
    if (part := part_of(label)) in _SECTIONS and not wording.QUOTED.search(label):
        # `Expected:` straight under a numbered line belongs to that line.
        if part in (Part.EXPECTED, Part.DATA) and current.lines and current.lines[-1]:
            return _section(label, INFORMAL) if bold or not label.endswith(":") else None
        return _section(label, INFORMAL)
    if CASE_TITLE.fullmatch(label) and labelled(label)[0] in (None, *_TITLES):
        return _section(label, INFORMAL - 1) if re.search(r"[:\d]", label) else None
    return None


def _section(title: str, level: int) -> Section:
    title = wording.without_markup(title).rstrip(": ")
    step = _STEP.fullmatch(title)
    part = part_of(re.sub(r"\(.*\)", "", step[1] if step else title))
    if part in _SECTIONS:
        return Section(title, level, part)
    if step:
        return Section(step[1], level, Part.ACTION, is_step=True)
    part, value = labelled(title)
    if part in _SECTIONS and level > 1:
        return Section(title.partition(":")[0], level, part, lines=[value])
    return Section(title, level)
