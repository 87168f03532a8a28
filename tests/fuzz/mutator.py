"""Damages an input along the grain of its structure. Each function takes bytes and a `random.Random`."""

import copy
import io
import json
import re
import sqlite3
import struct
import zlib
from contextlib import closing, suppress

import numpy as np

NUMBERS = [0, -1, 1, 2, 3, 0.5, -0.001, 1e-9, 1e-200, 5e-324, 255, 1e4, 1e6, 2**31, 9e11, 1e25, 2**64, 1e200, 1.7e308]
NOT_FINITE = [float("nan"), float("inf"), -float("inf")]
WORDS = ["", " ", "\0", "\x1b[2J", "\r", "\u2028", "é", "²", "٣", "..", "/", "*", "\\", '"', "9" * 5000, "a" * 5000]
VALUES = [None, True, False, [], {}, [[]], [None], {"": {}}, "\ud800", "a\nb", 10**400, *NUMBERS, *NOT_FINITE, *WORDS]

_TOKEN = re.compile(r"[-+]?\d[\d.]*(?:e[-+]?\d+)?|\w+|[^\w\s]")
_NUMBER = re.compile(r"-?\d+\.?\d*")
_PARTS = [
    re.compile(pattern)
    for pattern in (r".*\n", r"\S+ ?", r"<[^<>]*/>", r"""\w+=("[^"]*"|'[^']*')""", r"\[[^][]*]", r"\w+ \{[^{}]*}")
]


def text(data, dice):
    """Words, numbers, and whole parts: lines, elements, attributes and lists."""
    content = data.decode(errors="surrogateescape")
    tokens, way = list(_TOKEN.finditer(content)), dice.randrange(12)
    parts = list(dice.choice(_PARTS).finditer(content)) or list(_PARTS[0].finditer(content))
    if not (tokens and parts) or way == 0:
        return binary(data, dice)
    at, part = _early(tokens, dice), _early(parts, dice)
    if way <= 3:
        at = _early([token for token in tokens if _NUMBER.match(token[0])] or tokens, dice)
        content = _put(content, at, str(dice.choice(NUMBERS + NOT_FINITE)))
    elif way == 4:
        content = _put(content, at, dice.choice([dice.choice(WORDS), at[0] + dice.choice(WORDS)]))
    elif way == 5:
        content = _put(content, at, _early(tokens, dice)[0])
    elif way == 6:  # Everywhere, so that the file stays true to itself.
        content = content.replace(at[0], str(dice.choice([*NUMBERS, *WORDS[:-2], _early(tokens, dice)[0]])))
    elif way == 7:
        span = dice.choice([part, re.fullmatch("(?s).*", content)])
        factor = dice.choice([0, -1, 1e-150, 1e-6, 1e3, 1e9, 1e150])
        scaled = re.sub(r"-?\d+\.\d+", lambda number: repr(float(number[0]) * factor), span[0])
        content = _put(content, span, scaled)
    elif way <= 9:
        content = _put(content, part, part[0] * dice.choice([0, 0, 0, 2, 30]))
    else:
        content = _put(content, part, part[0] * dice.randrange(2) + _early(parts, dice)[0])
    return content.encode(errors="surrogateescape")


def binary(data, dice):
    """Fields of either byte order, and runs of bytes."""
    at, way = _early(range(len(data) + 1), dice), dice.randrange(8)
    if way == 0:
        return data[:at]
    if way == 1:
        run = data[at : at + dice.choice([1, 4, 16, 64])]
        return data[:at] + run * dice.choice([0, 2]) + data[at + len(run) :]
    if way <= 3:
        return data[:at] + dice.choice([dice.randbytes(1), b"\0", b"\x7f", b"\xff"]) + data[at + 1 :]
    kind = dice.choice("hifd")
    extremes = [0, 1, -1, -4, 32767] if kind in "hi" else [0, 1e-38, -40, 900, 1e9, 3e38, *NOT_FINITE]
    field = struct.pack(dice.choice("<>") + kind, dice.choice(extremes))
    at -= at % min(len(field), 4)
    return data[:at] + field + data[at + len(field) :]


def tree(data, dice):
    """One value of a JSON document: replaced, removed or repeated."""
    try:
        root = [json.loads(data)]
    except ValueError:
        return text(data, dice)
    if dice.random() < 0.15:
        return text(data, dice)
    (holder, key), way = _place(root, dice), dice.randrange(6)
    if way == 0 and holder is not root:
        del holder[key]
    elif way == 1 and isinstance(holder, list):
        holder.insert(key, holder[key])
    elif way == 2:
        other, other_key = _place(root, dice)
        holder[key] = copy.deepcopy(other[other_key])
    else:
        holder[key] = dice.choice(NUMBERS if type(holder[key]) in (int, float) and way > 3 else VALUES)
    return json.dumps(root[0]).encode()


def glb(data, dice):
    """Its JSON or its buffer, with the sizes kept true; or else any byte."""
    end = 20 + int.from_bytes(data[12:16], "little")
    document, buffer = data[20:end], data[end + 8 :]
    way = dice.randrange(6)
    if way == 0:
        return binary(data, dice)
    return glb_of(document, binary(buffer, dice)) if way == 1 else glb_of(tree(document, dice), buffer)


def glb_of(document, buffer):
    chunks = struct.pack("<I4s", len(document), b"JSON") + document + struct.pack("<I4s", len(buffer), b"BIN") + buffer
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def database(data, dice):
    """A row or a cell of an SQLite file, even inside its JSON, zlib or NumPy archive; or else any byte."""
    with suppress(sqlite3.Error, ValueError, IndexError, OverflowError, MemoryError):  # It may be damaged already.
        if dice.random() < 0.85:
            with closing(sqlite3.connect(":memory:", isolation_level=None)) as opened:
                opened.deserialize(data[:18] + b"\1\1" + data[20:])  # A database in memory has no write-ahead log.
                _change_cell(opened, dice)
                return opened.serialize()
    return binary(data, dice)


def _change_cell(opened, dice):
    (table,) = dice.choice(opened.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall())
    rows = opened.execute(f"SELECT rowid, * FROM {table}")
    column = dice.randrange(1, len(rows.description))
    name, row = rows.description[column][0], _early(rows.fetchall(), dice)
    where = dice.choice([f"rowid = {row[0]}"] * 3 + [f"rowid >= {row[0]}"])
    if dice.random() < 0.1:
        opened.execute(f"DELETE FROM {table} WHERE {where}")
    else:
        opened.execute(f"UPDATE {table} SET {name} = ? WHERE {where}", (_cell(row[column], dice),))


def _cell(value, dice):
    if dice.random() < 0.8 and isinstance(value, str):
        return tree(value.encode(), dice).decode(errors="replace")
    if dice.random() < 0.8 and isinstance(value, bytes):
        with suppress(Exception):
            if not value.startswith(b"PK"):
                return zlib.compress(_array(np.frombuffer(zlib.decompress(value), "<f4"), dice).tobytes())
            arrays, archive = dict(np.load(io.BytesIO(value))), io.BytesIO()
            name = dice.choice(sorted(arrays))
            np.savez(archive, **arrays | {name: _array(arrays[name], dice)})
            return archive.getvalue()
    if isinstance(value, bytes) and dice.random() < 0.8:
        return binary(value, dice)
    return dice.choice([*NUMBERS, *NOT_FINITE, "a\nb", "", b"\xff"])


def _array(array, dice):
    array, way = array.copy(), dice.randrange(8)
    if way < 3:
        return [array[: dice.randrange(len(array))], array[::-1], array.astype(dice.choice("?iUc"))][way]
    with np.errstate(all="ignore"):
        array.flat[dice.choice([dice.randrange(array.size), slice(None)])] = dice.choice(NUMBERS + NOT_FINITE)
    return array


def _place(root, dice):
    holder, key = root, 0
    while isinstance(inner := holder[key], list | dict) and inner and dice.random() < 0.88:
        holder, key = inner, dice.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
    return holder, key


def _early(choices, dice):
    """Headers are short, and decide most."""
    return choices[int(len(choices) * dice.random() ** dice.choice([1, 3]))]


def _put(content, match, replacement):
    return content[: match.start()] + replacement + content[match.end() :]
