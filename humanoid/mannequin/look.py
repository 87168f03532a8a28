"""What a user chooses of our figure: its hair and its colours."""

import re
from dataclasses import asdict, dataclass

import numpy as np

from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError

HAIR_STYLES = "short", "bob", "ponytail", "curls", "none"


@dataclass(frozen=True)
class Look:
    """Colours are six hexadecimal digits, with or without a #."""

    hair: str = "short"
    hair_color: str = "#54362a"
    skin_color: str = "#f0bf9b"
    eye_color: str = "#7a4c2c"
    top_color: str = "#db5c3d"
    trousers_color: str = "#45526b"

    def __post_init__(self) -> None:
        if self.hair not in HAIR_STYLES:
            raise HanimLiveError(f"'{self.hair}' is not a hair style. Choose {', '.join(HAIR_STYLES)}.")
        for name, text in asdict(self).items():
            if name != "hair" and not re.fullmatch("#?[0-9a-fA-F]{6}", text):
                raise HanimLiveError(f"'{text}' is no {name.replace('_color', ' colour')}. Give one such as db5c3d.")


USUAL_LOOK = Look()


def rgb(text: str) -> Floats:
    return np.frombuffer(bytes.fromhex(text.removeprefix("#")), np.uint8) / 255
