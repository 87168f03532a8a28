"""The messages in an OSC packet from a sender that we cannot trust."""

import re
import struct
from collections.abc import Container
from typing import Any

from pythonosc.parsing import osc_types

from capture.network.inbox import DroppedError

_BUNDLE, _BUNDLE_HEADER_BYTES = b"#bundle\0", 16
_RUNS = re.compile("[ifhd]+|.", re.DOTALL)  # Numbers in a row are unpacked at once.
_CONSTANTS = {"T": True, "F": False, "N": None}
_NOT_OSC = "a packet was not whole OSC with numbers and strings"


def messages_in(packet: bytes, wanted: Container[str]) -> list[tuple[str, list[Any]]]:
    """The address and arguments of those that are wanted, in order. A bundle's time is not waited for.

    python-osc's own packet reader never returns from a bundle with a negative size, logs what it does not know, and
    fills a message that was cut short with zeros. So only its readers of single values are used.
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
    except (osc_types.ParseError, struct.error, UnicodeDecodeError):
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
    arguments: list[Any] = []
    for run in _RUNS.findall(types.removeprefix(",")):
        if run == "s":
            text, index = osc_types.get_string(message, index)
            arguments.append(text)
        elif run in _CONSTANTS:
            arguments.append(_CONSTANTS[run])
        elif run[0] in "ifhd":
            numbers = struct.Struct(">" + run.replace("h", "q"))
            arguments += numbers.unpack_from(message, index)
            index += numbers.size
        else:
            raise DroppedError(_NOT_OSC)
    return arguments


def are_numbers(arguments: list[Any]) -> bool:
    return set(map(type, arguments)) <= {int, float}
