"""Slows down whoever tries one token after another. No I/O and no clock."""

from collections import OrderedDict
from dataclasses import dataclass, field

FREE_MISTAKES = 3
TRY_INTERVAL_S = 1.0
LONGEST_WAIT_S = 5.0
FORGIVEN_AFTER_S = 60.0
MAX_CLIENTS = 10_000


@dataclass
class _Client:
    mistakes: int = 0
    erred_s: float = 0.0
    next_turn_s: float = 0.0
    known: dict[str, str] = field(default_factory=dict)  # The last good token of each right.


class Guessing:
    """After a few mistakes, each new token from an address waits its turn, whether or not it is right.

    A token that has been right before does not wait, or one guesser behind a proxy would shut out everybody.
    """

    def __init__(self) -> None:
        self._clients = OrderedDict[str, _Client]()

    def wait_s(self, address: str, token: str, now_s: float) -> float | None:
        """None if too many are waiting already."""
        client = self._client(address)
        if now_s - client.erred_s > FORGIVEN_AFTER_S:
            client.mistakes = 0
        if client.mistakes < FREE_MISTAKES or token in client.known.values():
            return 0.0
        turn_s = max(client.next_turn_s, now_s) + TRY_INTERVAL_S
        if turn_s - now_s > LONGEST_WAIT_S:
            return None
        client.next_turn_s = turn_s
        return turn_s - now_s

    def note(self, address: str, token: str, right: str | None, now_s: float) -> None:
        client = self._client(address)
        if right:
            client.known[right] = token
        else:
            client.mistakes, client.erred_s = client.mistakes + 1, now_s

    def _client(self, address: str) -> _Client:
        client = self._clients.setdefault(address, _Client())
        self._clients.move_to_end(address)
        if len(self._clients) > MAX_CLIENTS:
            self._clients.popitem(last=False)
        return client
