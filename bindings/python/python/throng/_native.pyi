import os
from types import ModuleType

import numpy
from numpy.typing import ArrayLike, NDArray

import throng.d2
import throng.d3

__all__ = ["__version__", "d2", "d3", "find_pairs", "load"]

__version__: str
d2: ModuleType
d3: ModuleType

def load(path: str | os.PathLike[str]) -> throng.d2.World | throng.d3.World: ...
def find_pairs(
    boxes: ArrayLike, others: ArrayLike | None = None, *, limit: int = ...
) -> NDArray[numpy.uint32]: ...
