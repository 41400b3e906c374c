"""The report, and the verdict that it opens with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass
class Report:
    paragraphs: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    # What could not be checked or judged.
    gaps: list[str] = field(default_factory=list)

    def add(self, paragraph: str) -> None:
        self.paragraphs.append(paragraph)

    def add_list(self, items: Iterable[str]) -> None:
        if text := "\n".join(f"- {item}" for item in items):
            self.add(text)

    def add_table(self, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        lines = [heads, ["---"] * len(heads), *rows]
        self.add("\n".join(f"| {' | '.join(line)} |" for line in lines))

    def verdict(self) -> str:
        word = "FAILED" if self.failures else "INCOMPLETE" if self.gaps else "PASSED"
        return "\n".join([word, *(f"- {reason}" for reason in self.failures + self.gaps)])

    def text(self) -> str:
        return "\n\n".join(["# Tenon GPU check", self.verdict(), *self.paragraphs]) + "\n"
