"""The messages in an OSC packet from a sender that we cannot trust."""

from collections.abc import Container
from typing import Any

from pythonosc.osc_message import OscMessage, ParseError
from pythonosc.parsing import osc_types

from capture.inbox import DroppedError

_BUNDLE, _BUNDLE_HEADER_BYTES = b"#bundle\0", 16
_ARGUMENT_BYTES = {"i": 4, "f": 4, "h": 8, "d": 8, "s": 0, "T": 0, "F": 0, "N": 0}
_NOT_OSC = "a packet was not whole OSC with numbers and strings"


def messages_in(packet: bytes, wanted: Container[str]) -> list[tuple[str, list[Any]]]:
    """The address and arguments of those that are wanted, in order. A bundle's time is not waited for.

    python-osc alone never returns from a bundle with a negative size, logs what it does not know, and fills a message
    that was cut short with zeros. So it is given only messages whose sizes and types have been checked.
    """
    messages, unread = [], [packet]
    try:
        while unread:
            element = unread.pop()
            if element.startswith(_BUNDLE):
                unread += reversed(_elements(element))
                continue
            address, index = osc_types.get_string(element, 0)
            if not address.startswith("/"):
                raise DroppedError(_NOT_OSC)
            if address in wanted:
                messages.append((address, _arguments(element, index)))
    except (ParseError, osc_types.ParseError, UnicodeDecodeError):
        raise DroppedError(_NOT_OSC) from None
    return messages


def _elements(bundle: bytes) -> list[bytes]:
    elements, index = [], _BUNDLE_HEADER_BYTES
    while index != len(bundle):
        size, index = osc_types.get_int(bundle, index)
        if not 0 < size <= len(bundle) - index:
            raise DroppedError(_NOT_OSC)
        elements.append(bundle[index : index + size])
        index += size
    return elements


def _arguments(message: bytes, index: int) -> list[Any]:
    types, index = osc_types.get_string(message, index) if index < len(message) else (",", index)
    if not _ARGUMENT_BYTES.keys() >= set(types[1:]):
        raise DroppedError(_NOT_OSC)
    arguments = OscMessage(message).params
    text_bytes = sum(len(osc_types.write_string(argument)) for argument in arguments if isinstance(argument, str))
    if index + text_bytes + sum(map(_ARGUMENT_BYTES.__getitem__, types[1:])) > len(message):
        raise DroppedError(_NOT_OSC)
    return arguments


def are_numbers(arguments: list[Any]) -> bool:
    return set(map(type, arguments)) <= {int, float}
