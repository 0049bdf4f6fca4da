# What is particular to 3D in `_api.pyi`.

from collections.abc import Sequence
from typing import TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._api import Shape, VectorLike

Vector: TypeAlias = tuple[float, float, float]
Rotation: TypeAlias = tuple[float, float, float, float]
RotationLike: TypeAlias = VectorLike
Angular: TypeAlias = Vector
AngularLike: TypeAlias = VectorLike
Inertia: TypeAlias = list[list[float]]

class MoreBodyOptions(TypedDict, total=False):
    locked_axes: Sequence[bool]

class MoreJointOptions(TypedDict, total=False):
    swing: float
    axle: VectorLike
    local_axle: VectorLike

class MoreOfBody:
    locked_axes: Sequence[bool]

class MoreOfJoint:
    swing: float | None

class MoreOfShape:
    @staticmethod
    def cylinder(half_height: float, radius: float) -> Shape: ...
    @staticmethod
    def cone(half_height: float, radius: float) -> Shape: ...
    @staticmethod
    def hull(points: ArrayLike) -> Shape: ...
    @staticmethod
    def mesh(vertices: ArrayLike, triangles: ArrayLike) -> Shape: ...
    @staticmethod
    def height_field(heights: ArrayLike, spacing: VectorLike, holes: ArrayLike | None = None) -> Shape: ...
    @staticmethod
    def decompose(vertices: ArrayLike, triangles: ArrayLike) -> list[Shape]: ...
