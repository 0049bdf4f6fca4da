"""A deterministic 2D and 3D physics engine for crowds, with NumPy in and out.

Start from `throng.d2.World` or `throng.d3.World`, or open a file with `throng.load`.
"""

from throng import d2, d3
from throng._native import __version__, find_pairs, load
from throng.errors import FormatError, HandleError, InvalidValueError, ThrongError, TooManyPairsError
from throng.pictures import Camera, Film, save_gif
from throng.values import Freedom, Hit, Motor, Slid, Spring, Touch

__all__ = [
    "Camera",
    "Film",
    "FormatError",
    "Freedom",
    "HandleError",
    "Hit",
    "InvalidValueError",
    "Motor",
    "Slid",
    "Spring",
    "ThrongError",
    "TooManyPairsError",
    "Touch",
    "__version__",
    "d2",
    "d3",
    "find_pairs",
    "load",
    "save_gif",
]
