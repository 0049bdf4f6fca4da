# What is particular to 2D in `_api.pyi`.

from collections.abc import Sequence
from typing import SupportsFloat, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._api import Shape, VectorLike

Vector: TypeAlias = tuple[float, float]
Rotation: TypeAlias = float
RotationLike: TypeAlias = SupportsFloat
Angular: TypeAlias = float
AngularLike: TypeAlias = SupportsFloat
Inertia: TypeAlias = float

class MoreBodyOptions(TypedDict, total=False): ...
class MoreJointOptions(TypedDict, total=False): ...
class MoreOfBody: ...
class MoreOfJoint: ...

class MoreOfShape:
    @staticmethod
    def segment(a: VectorLike, b: VectorLike) -> Shape: ...
    @staticmethod
    def polygon(vertices: ArrayLike) -> Shape: ...
    @staticmethod
    def chain(vertices: ArrayLike, closed: bool = False) -> Shape: ...
    @staticmethod
    def decompose(outline: ArrayLike, holes: Sequence[ArrayLike] = ()) -> list[Shape]: ...
