"""Key postures of exercises, gestures and floor work, which people often film and CMU's library seldom shows.

A row has these angles in degrees, each for both sides or as left/right:

    trunk  bend    thigh out    shin    foot    arm out    forearm out

The trunk leans forwards from upright, and the chest bends further. A limb swings forwards from straight down, in the
room, so that 90 is level and 180 is up, and then out to its own side. A foot is flat at 0, with its toes down at -90.
"""

from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats


class Family(NamedTuple):
    """Postures that a person can go between."""

    chance: float
    rear: str  # The bone whose start is on the floor, on either side or both.
    front: str  # Another such bone, or none.
    rows: str
    lies_on_side: bool = False

    def angles_deg(self) -> Floats:
        """(postures, angles, sides)."""
        rows = [row.split() for row in self.rows.strip().splitlines()]
        return np.array([[(cell.split("/") * 2)[:2] for cell in row] for row in rows], float)


STANDING = Family(
    0.3,
    "Foot",
    "",
    """
      0   0      0  5      0      0      0  8      8   5
      0   0      0  5      0      0      0  8      8   5
      0   0      0  5      0      0      5  8    140   5
      0   0      0  5      0      0    -25 40     30 -35
      0   0      0  5      0      0     90 88     90  85
      0   0      0  5      0      0    180 80    180   5
     -3  -3      0  5      0      0    172 14    178   5
      0   0      0  5      0      0    170/0 15  178/10 5
      0   0   80/0  5  -10/0  -30/0  -25/40 10  20/110 0
     35   5     80 15    -30      0     80  5     85   0
     38   8     85 20    -30      0     25 15    140 -35
     40   8     75 12    -28      0     15 10     20   5
     25   0     60 12    -25      0    -25 40     30 -35
     28   0     75 15    -28      0    160 60    220 -50
     35  15    110 20    -38      0     45 10     90 -15
     60   5     20  5     -8      0     10  8     10   5
     95  30      8  5     -4      0     15  5     15   3
    """,
)

FAMILIES = (
    STANDING,
    Family(  # At a chair.
        0.1,
        "Foot",
        "",
        """
          0   0      0  6      0      0      0  8      8   5
        -10   8     85  9     -3      0     10 12     70 -10
          3  12     85  9    -10      0     15 10     65  -5
          0   5     85  9     -8      0     25 10    115 -60
         35  15     83  9    -15      0     20 10     85 -15
        """,
    ),
    Family(  # Lunges.
        0.05,
        "Foot",
        "",
        """
          3   0  28/-25 5  12/-35  0/-35   -25 40     30 -35
          6   0  82/-12 5  -5/-85  0/-75     0  8     10   5
         -3  -8  70/-45 5   0/-55  0/-45   172 12    178   5
        """,
    ),
    Family(  # Push-ups.
        0.12,
        "Foot",
        "Hand",
        """
         70   0    -70  3    -70    -65      0 12      0   5
         86   0    -86  3    -86    -80    -85 40      0   0
        """,
    ),
    Family(  # On hands and feet.
        0.06,
        "Foot",
        "Hand",
        """
         70   0    -70  3    -70    -65      0 10      0   3
        135   0    -40  4    -40    -20     48 10     48   5
         60 -30    -75  4    -85   -100     -5 10      0   5
         75  10  20/-70 4  -95/-70 -100/-65  0 10      0   3
        """,
    ),
    Family(  # On the elbows.
        0.03,
        "Foot",
        "ForeArm",
        """
         80   0    -80  3    -80    -75      0  8     90 -10
        100   0    -62  3    -62    -55     15  8     90 -10
        """,
    ),
    Family(  # On all fours.
        0.08,
        "Leg",
        "Hand",
        """
         82   0      0  5    -90   -165      0  8      0   3
         70  30      0  5    -90   -165      0  8      0   3
         95 -25      0  5    -90   -165      0  8      0   3
        100  20     65 10    -90   -170     70 10     80   5
         82   0  -90/0  5    -90   -150   0/90  8   0/90   3
         62   0    -45  5   -100   -170      0 10      0   3
         82   0    -72  5   -115   -185    -80 40      0   0
        """,
    ),
    Family(  # Kneeling.
        0.04,
        "Leg",
        "",
        """
          0   0      0  5    -90   -165      0  8     10   5
          0   8     65  8    -90   -170     10 10     60 -10
         10   5   85/0  5   0/-90  0/-100   15 10     60   0
         45  20     50  8    -90   -170     30 10     50   0
        """,
    ),
    Family(  # On the back, and sitting up from there.
        0.14,
        "UpLeg",
        "",
        """
        -90   0     88  5     90     60     88 12     90  10
        -90   0     88  8     90     60    255 25    262  10
        -90   0    140  6     38      0     88 15     90  10
        -75  35    140  6     38      0    200 55    290 -50
        -20  25    140  6     38      0     70 10     85   0
        -90   0    170  4    165    140     88 15     90  10
        -85  15  195/95 5  85/92    70     130 15    130 -20
        -25  10     88  8     88     65    -25 15    -20  10
         15  30     88  8     88     70     70  8     70   5
        -10  20  135/88 10 40/88   0/65     20 12     80 -10
        """,
    ),
    Family(  # Cross-legged.
        0.02,
        "UpLeg",
        "",
        """
         -5  12     95 50     80     30     15 15     55  10
         20  25     95 50     80     30     20 10    110 -30
        """,
    ),
    Family(  # On the front.
        0.03,
        "UpLeg",
        "",
        """
         90   0    -88  4    -90   -170    -70 50     60 -10
         70 -35    -88  4    -90   -170     -5 15     60   0
         85 -15    -95  6   -100   -175     98 20    100  10
         80 -25    -88  4 -170/-90 -220/-170 10 12    90 -10
        """,
    ),
    Family(  # On one side.
        0.03,
        "UpLeg",
        "",
        """
        -90   5    105  0     75     45    130  0    190 -10
        -85  20    150  0     60     30    160 -5    230 -15
        -90   0     95 35/0   92     70    100/200 5 130/260 0
        """,
        lies_on_side=True,
    ),
)
