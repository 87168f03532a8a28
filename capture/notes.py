"""The wording that readers share when they say what they guessed or left out."""

from collections.abc import Callable

from capture.people.places import MAX_PEOPLE

Say = Callable[[str], None]


def counted(count: int, thing: str) -> str:
    """As in "1 frame was" and "2 frames were"."""
    return f"1 {thing} was" if count == 1 else f"{count} {thing}s were"


def say_people_left_out(say: Say, present: int, wanted: int, *, can_follow: bool = True) -> None:
    if present > wanted:
        left_out = "1 was" if present - wanted == 1 else f"{present - wanted} were"
        say(f"It has {present} people, of whom {left_out} left out.{_more_people(present, wanted) * can_follow}")


def say_somebody_left_out(say: Say, wanted: int, *, can_follow: bool) -> None:
    other = " --follow chooses who." * (wanted == 1)
    say(f"Somebody else is in view too, and was left out.{(_more_people(wanted + 1, wanted) + other) * can_follow}")


def _more_people(present: int, wanted: int) -> str:
    most = min(present, MAX_PEOPLE)
    return f" --people {most} follows {most}." if most > wanted else ""


def say_assumed_rate(say: Say, rate_hz: float) -> None:
    say(f"It has no times, so {rate_hz:g} frames a second are assumed. --input-fps sets another rate.")
