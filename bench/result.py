"""What the benchmark prints."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """One figure and its target. A figure whose target does not apply has no limit."""

    name: str
    value: float
    limit: float | None
    unit: str

    @property
    def missed(self) -> bool:
        return self.limit is not None and self.value > self.limit

    def __str__(self) -> str:
        figure = f"{self.name:<46}{self.value:>8.2f} {self.unit:<6}"
        if self.limit is None:
            return f"{figure} no target"
        target = f"at most {self.limit:.3g} {self.unit}"
        return f"{figure} {target:<20}{'MISSED' if self.missed else 'ok'}"


def say(text: str) -> None:
    print(text, flush=True)
