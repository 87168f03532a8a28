"""Acclaim's ASF and AMC."""

from formats.acclaim.reading import is_acclaim, read_amc
from formats.format import Reader

READER = Reader((".amc", ".asf"), is_acclaim, read_amc)
