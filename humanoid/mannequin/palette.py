"""The figure's fixed colours. None is near the green or blue of a chroma key."""

MAPLE = (0.90, 0.71, 0.54)
WALNUT = (0.42, 0.26, 0.16)
MOUTH = (0.27, 0.07, 0.09)
TONGUE = (0.86, 0.40, 0.42)
INK = (0.10, 0.06, 0.06)
WHITE = (0.97, 0.96, 0.94)
SOLE = (0.62, 0.60, 0.58)
