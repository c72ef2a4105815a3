"""A refusal that knows its place in the text. Imports nothing heavy."""

from logit_engine.spec.options import flag
from logit_engine.support.notices import Fix, Refusal

_SHOWN = 60  # characters on either side of a mistake


class Mistake(Refusal):
    """`text[start:end]` is at fault, and `suggestion` could take its place.

    `reason` is for an editor, which shows the place itself. The message has both.
    """

    text = reason = ""
    start = end = 0
    suggestion: str | None = None

    @classmethod
    def at(
        cls, text: str, start: int, end: int, reason: str, suggestion: str | None = None
    ) -> "Mistake":
        return cls._told("", text, start, end, reason, suggestion)

    @classmethod
    def _told(
        cls, option: str, text: str, start: int, end: int, reason: str, suggestion: str | None
    ) -> "Mistake":
        first, last = max(start - _SHOWN, 0), start + _SHOWN
        shown = "…" * (first > 0) + " ".join(text[first:last].split()) + "…" * (last < len(text))
        place = f"at character {start + 1:,}" if start < len(text.rstrip()) else "at its end"
        mistake = cls(f"In {option}'{shown}', {place}: {reason}" if text.strip() else reason)
        mistake.text, mistake.start, mistake.end = text, start, end
        mistake.reason, mistake.suggestion = reason, suggestion
        return mistake

    def of_option(self, option: str) -> "Mistake":
        """The same mistake, with the option in which it was made, and an offer to retype that."""
        place = self.text, self.start, self.end
        mistake = self._told(f"{flag(option)} ", *place, self.reason, self.suggestion)
        mistake.fixes = (Fix.choose(option, f"change {flag(option)}"),)
        return mistake

    @property
    def corrected(self) -> str | None:
        """The whole text with the suggestion taken."""
        if self.suggestion is None:
            return None
        return self.text[: self.start] + self.suggestion + self.text[self.end :]
