"""Lists as people write them, in a section of a document or in a cell, and the steps in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from roadtest.ui.readers import wording
from roadtest.ui.readers.labels import Part, part_of
from roadtest.ui.script import Step

MARKER = re.compile(
    r"(?P<indent> *)(?:\*\*)?(?:"
    r"(?:step|schritt) ?(?P<step>\d{1,4})(?:\*\*)?(?:[.:)]| [-–—])?(?:\*\*)? +"
    r"|\(?(?P<number>\d{1,4}(?:\.\d{1,3})*[a-z]?)\\?[.)](?:\*\*)?(?: +|(?=[^\W\d]))"
    r"|(?P<bare>\d{1,3})(?:(?::| [-–]) +(?=[^\W\d])| +(?=(?:open|go to|click|type|enter|select"
    r"|expect|verify|öffne|klicke|gib|wähle|erwarte|prüfe) (?:\w+ ){0,2}[\"“„/{]))"
    r"|\(?(?P<letter>[a-z])[.)] +"
    r"|[-*+•▪◦‣–·\uf0b7] +(?:\[[ x]\] +)?)",
    re.IGNORECASE,
)
FENCE = re.compile(r" *(?:```|~~~)[\w-]* *$")

_LABEL = re.compile(r"([^\W\d][\w ()#/-]{1,40}?) ?:(?: +(.*))?$")
_NOTHING = re.compile(r"(?:none|n/?a|keine?|[-–—/]+)?\.?", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!]) +(?=[A-ZÄÖÜ])")


@dataclass
class Item:
    text: str
    number: str = ""
    indent: int | None = None
    """None for a line that no number or bullet marks."""
    below: list[str] = field(default_factory=list)
    expected: list[str] = field(default_factory=list)
    data: list[str] = field(default_factory=list)

    @property
    def whole(self) -> str:
        return "\n".join([self.text, *self.below])


def labelled(line: str) -> tuple[Part | None, str]:
    """The part and the value of a line such as `Expected: "Saved"`."""
    match = _LABEL.match(line)
    return (part_of(match[1]), match[2] or "") if match else (None, line)


def items_in(text: str) -> list[Item]:
    return [item for item in _all_items(text) if not _is_blank(item)]


def _is_blank(item: Item) -> bool:
    return not item.expected and bool(_NOTHING.fullmatch(item.whole))


def _all_items(text: str) -> list[Item]:
    reader = _ListReader()
    for line in text.expandtabs(4).split("\n"):
        reader.read(line.rstrip())
    return reader.items


class _ListReader:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self._target: list[str] | None = None
        """Where the lines go that follow a label such as `Expected:`."""
        self._target_indent = 0
        self._fence: int | None = None
        self._after_blank = False

    def read(self, line: str) -> None:
        indent = len(line) - len(line.lstrip(" "))
        if FENCE.match(line):
            self._fence = indent if self._fence is None and self.items else None
        elif self._fence is not None:
            self.items[-1].data.append(line[min(indent, self._fence) :])
        elif line:
            self._take(line, indent)
        self._after_blank = not line

    def _take(self, line: str, indent: int) -> None:
        marker = MARKER.match(line)
        rest = line[marker.end() :] if marker else line.lstrip()
        text = wording.without_markup(rest)
        number = (marker["step"] or marker["number"] or marker["bare"] or "") if marker else ""
        part, value = labelled(text)
        last = self.items[-1] if self.items else None
        if part is Part.ACTION:
            text = value
        if last and part in (Part.EXPECTED, Part.DATA):
            self._target = last.expected if part is Part.EXPECTED else last.data
            self._target_indent = indent if value else -1
            self._target += [value] if value else []
        elif last and marker and self._is_below(last, marker, number):
            if self._target is not None and indent > self._target_indent:
                self._target.append(text)
            else:
                self._target = None
                last.below.append(f"{marker[0].strip()} {text}")
        elif last and not marker and self._goes_on(last, text, indent):
            self._continue(last, text)
        elif text:
            self._target = None
            self.items.append(Item(text, number, indent if marker else None))

    @staticmethod
    def _is_below(last: Item, marker: re.Match[str], number: str) -> bool:
        if last.indent is None:
            return last.text.endswith(":") and not number
        if len(marker["indent"]) >= last.indent + 2:
            return True
        if number:
            return bool(re.fullmatch(rf"{re.escape(last.number)}(?:[a-z]|(?:\.\d+)+)", number))
        return bool(last.number)

    def _goes_on(self, last: Item, text: str, indent: int) -> bool:
        """Whether an unmarked line is the rest of one that was wrapped."""
        if self._target == [] or (last.indent is not None and indent > last.indent):
            return True
        if self._after_blank:
            return False
        before = (self._target or last.below or [last.text])[-1]
        if before.count('"') % 2 or re.search(r"(?:,| (?:to|the|an?|and|into|on|from))$", before):
            return True
        if wording.instructs(text) and not text.startswith(("and ", "und ")):
            return False
        return last.indent is not None or (text[:1].islower() and not re.match(r"\w+\[", text))

    def _continue(self, last: Item, text: str) -> None:
        if self._target == []:
            self._target.append(text)
        elif lines := self._target or last.below:
            lines[-1] += f" {text}"
        elif _is_next_instruction(last.text, text) or _is_result_of(last.text, text):
            last.below.append(text)
        else:
            last.text += f" {text}"


def _is_next_instruction(action: str, line: str) -> bool:
    return line[:1].isupper() and wording.instructs(line) and action.endswith((".", '"'))


def _is_result_of(action: str, line: str) -> bool:
    """And not the rest of a sentence that was wrapped."""
    complete = re.search(r'(?:["“”.]|/\S*)$', action) and not wording.checks(action)
    return bool(complete and re.match(r'[A-ZÄÖÜ"“„]', line)) and wording.claims(line)


def statements_in(text: str) -> list[str]:
    """A list of conditions."""
    return [statement for item in items_in(text) for statement in _statements(item)]


def _statements(item: Item) -> list[str]:
    whole = " ".join([item.text, *item.below, *item.data])
    return [text for text in (labelled_value(whole), *item.expected) if text]


def labelled_value(line: str) -> str:
    part, value = labelled(line)
    return value if part is Part.EXPECTED else line


def steps_in(actions: str, expected: str = "", data: str = "") -> list[Step]:
    """Steps, numbered from 1, from a list of actions and the list of what they should bring."""
    items = [piece for item in items_in(actions) for piece in _sentences(item)]
    wanted = [item for item in _all_items(expected) if item.number or not _is_blank(item)]
    numbers = [item.number for item in items]
    if set(numbers) == {"1"}:  # Markdown counts on by itself
        numbers = [str(n + 1) for n in range(len(items))]
    # Numbers that merely count 1, 2 beside five actions list what holds at the end.
    counts_only = [w.number for w in wanted] == [str(n + 1) for n in range(len(wanted))]
    pairs = all(w.number and numbers.count(w.number) == 1 for w in wanted) and (
        len(wanted) == len(items) or not counts_only
    )
    wanted = [item for item in wanted if not _is_blank(item)]
    if not items and (wanted or data.strip()):
        items = [Item("")]
    for want in wanted:
        items[numbers.index(want.number) if pairs and numbers else -1].expected += _statements(want)
    steps = [_step(str(n), item) for n, item in enumerate(items, 1)]
    if not _NOTHING.fullmatch(data := data.strip()):
        steps = [replace(step, data=f"{step.data}\n{data}".strip()) for step in steps]
    return steps


def _sentences(item: Item) -> list[Item]:
    """A paragraph of instructions is a list without its numbers."""
    if item.indent is not None or item.below:
        return [item]
    ends = list(_SENTENCE_END.finditer(wording.masked(item.text)))
    bounds = zip([0, *(e.end() for e in ends)], [*(e.start() for e in ends), None], strict=True)
    *first, last = sentences = [item.text[start:end] for start, end in bounds]
    if not first or not all(map(wording.instructs, sentences)):
        return [item]
    return [*map(Item, first), replace(item, text=last)]


def _step(number: str, item: Item) -> Step:
    action, expected, data = item.whole, item.expected, "\n".join(item.data)
    below = [line[m.end() :] if (m := MARKER.match(line)) else line for line in item.below]
    if (label := labelled(action))[0] is Part.EXPECTED:
        action, expected = "", [label[1], *expected]
    elif all(map(wording.claims, below)) and not re.match(r"(?i)(?:if|for|wenn|falls) ", action):
        action, after_dash = wording.split_expectation(item.text)
        if after_dash and expected and not wording.QUOTED.search(after_dash):
            action, after_dash = item.text, ""
        expected = [after_dash, *below, *expected]
    return Step(number, action, "\n".join(filter(None, expected)), data)


def numbered(blocks: Sequence[Sequence[Step]]) -> tuple[Step, ...]:
    """One number for each row or block; several steps in one of them become 2.1 and 2.2."""
    blocks = [block for block in blocks if block]
    if len(blocks) == 1:
        return tuple(replace(step, number=str(n)) for n, step in enumerate(blocks[0], 1))
    return tuple(
        replace(step, number=f"{n}.{k}" if len(block) > 1 else str(n))
        for n, block in enumerate(blocks, 1)
        for k, step in enumerate(block, 1)
    )
