"""The settings of joints, and the results of queries."""

from dataclasses import dataclass
from typing import Generic, TypeVar

ColliderT = TypeVar("ColliderT")
BodyT = TypeVar("BodyT")
ParticleT = TypeVar("ParticleT")
HitT = TypeVar("HitT")


@dataclass(frozen=True, slots=True)
class Spring:
    """A damped spring along a joint's axis.

    Its `frequency`, in hertz, is that at which the two bodies would swing if nothing else held them. At a
    `damping_ratio` of 1 it just does not overshoot. It is slack at `rest`: by default zero, or a distance
    joint's present length.
    """

    frequency: float
    damping_ratio: float = 1.0
    rest: float | None = None


@dataclass(frozen=True, slots=True)
class Motor:
    """A motor along a joint's axis, which uses as much of its force or torque as it needs.

    It keeps a `speed`, and without one is a brake. With a `position` it is a servo, which goes there at up
    to that speed.
    """

    max_force: float
    speed: float | None = None
    position: float | None = None


@dataclass(frozen=True, slots=True)
class Freedom:
    """All that a joint does along one axis. Equal limits lock it, and by default nothing acts on it."""

    limits: tuple[float, float] | None = None
    friction: float = 0.0
    spring: Spring | None = None
    motor: Motor | None = None


@dataclass(frozen=True, slots=True)
class Hit(Generic[ColliderT, BodyT, ParticleT]):
    """Where a query met a collider or a particle.

    The `normal` points out of that. If the collider is a level, `part` is the index of its segment or its
    triangle, or its cell.
    """

    collider: ColliderT | None
    body: BodyT | None
    particle: ParticleT | None
    distance: float
    point: tuple[float, ...]
    normal: tuple[float, ...]
    part: int | tuple[int, ...] | None


@dataclass(frozen=True, slots=True)
class Touch(Generic[ColliderT, BodyT]):
    """A solid that a character has met, and the velocity of its surface there."""

    collider: ColliderT
    body: BodyT
    point: tuple[float, ...]
    normal: tuple[float, ...]
    velocity: tuple[float, ...]
    part: int | tuple[int, ...] | None


@dataclass(frozen=True, slots=True)
class Slid(Generic[HitT]):
    """Where `World.move_and_slide` has taken a shape, and what it met."""

    position: tuple[float, ...]
    ground: HitT | None
    wall: HitT | None
    ceiling: HitT | None
