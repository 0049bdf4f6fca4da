"""Pictures and films of a world's outlines."""

from __future__ import annotations

import io
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from throng import d2, d3
from throng.errors import InvalidValueError

World: TypeAlias = d2.World | d3.World
Floats: TypeAlias = NDArray[numpy.float64]

COLORS = {
    "static": "#94a3b8",
    "dynamic": "#fb923c",
    "kinematic": "#38bdf8",
    "character": "#a3e635",
    "sleeping": "#b08968",
    "trigger": "#fde047",
    "joint": "#e879f9",
    "particle": "#fbbf24",
    "water": "#3b82f6",
    "contact": "#ef4444",
    "bounds": "#475569",
}
SUBJECTS = tuple(COLORS)
"""What the `subject` of a record of `World.outlines` stands for."""

BACKGROUND = "#0f172a"
# Pillow does not smooth its lines, so a picture is drawn this many times as large and then reduced.
OVERSAMPLING = 2
MAX_SIDE = 4096
CIRCLE_CORNERS = 16


@dataclass(frozen=True)
class Camera:
    """How a world is drawn.

    `size` is in pixels. The picture shows the box between the two `corners`, which by default is round all
    that the world holds. A 3D world is seen without perspective, from `yaw` and `pitch` in radians.

    With `y_down`, y points down as on a screen. By default it does in 2D if gravity has a positive y.
    """

    size: tuple[int, int] = (640, 480)
    corners: tuple[Sequence[float], Sequence[float]] | None = None
    yaw: float = 0.5
    pitch: float = 0.4
    contacts: bool = False
    y_down: bool | None = None

    def __post_init__(self) -> None:
        if numpy.shape(self.size) != (2,) or not all(0 < side <= MAX_SIDE for side in self.size):
            raise InvalidValueError(f"the size must be two numbers from 1 to {MAX_SIDE}, not {self.size}")

    def fixed(self, world: World) -> Camera:
        """The same camera, which keeps the view that it now has of a world."""
        if self.y_down is None:
            return replace(self, y_down=isinstance(world, d2.World) and world.gravity[1] > 0).fixed(world)
        if self.corners is not None:
            return self
        strokes = world.outlines()
        ends = numpy.where(strokes.radius[:, None] > 0, strokes.a, strokes.b)
        reach = strokes.radius[:, None].astype(float)
        points = numpy.concatenate([strokes.a - reach, ends + reach, strokes.a + reach, ends - reach])
        if not len(points):
            points = numpy.zeros((1, points.shape[1]))
        return replace(self, corners=(points.min(axis=0).tolist(), points.max(axis=0).tolist()))

    def picture(self, world: World) -> Image.Image:
        """Draws a world."""
        strokes = world.outlines(contacts=self.contacts)
        size = (OVERSAMPLING * self.size[0], OVERSAMPLING * self.size[1])
        matrix, shift = self.fixed(world)._projection(strokes.a.shape[1], size)
        scale = numpy.linalg.norm(matrix[:, 0])
        starts, ends = strokes.a @ matrix + shift, strokes.b @ matrix + shift
        radii = scale * strokes.radius
        rings = _rings(strokes.a, strokes.b, strokes.radius) @ matrix + shift if len(matrix) == 3 else None

        # Pillow takes time for the whole of a figure, however little of it is in the picture.
        limit = 4 * max(size)
        is_line = strokes.radius == 0
        starts[is_line], ends[is_line] = _clipped(starts[is_line], ends[is_line], limit)
        is_near = (numpy.abs(starts).max(axis=1, initial=0) <= limit + 1) & (radii < limit)

        image = Image.new("RGB", size, BACKGROUND)
        draw = ImageDraw.Draw(image)
        for index in numpy.flatnonzero(is_near).tolist():
            subject, (x, y), radius = SUBJECTS[strokes["subject"][index]], starts[index], radii[index]
            color = COLORS[subject]
            if radius == 0:
                draw.line([x, y, *ends[index]], color, OVERSAMPLING)
            elif subject in ("particle", "water"):
                draw.ellipse([x - radius, y - radius, x + radius, y + radius], color)
            elif rings is None:
                draw.ellipse([x - radius, y - radius, x + radius, y + radius], None, color, OVERSAMPLING)
            else:
                draw.line(rings[index].ravel().tolist(), color, OVERSAMPLING)
        return image.reduce(OVERSAMPLING)

    def _projection(self, dimensions: int, size: tuple[int, int]) -> tuple[Floats, Floats]:
        """The matrix and the shift that take a row of coordinates to pixels."""
        corners = numpy.array(self.corners, dtype=float)
        if corners.shape != (2, dimensions) or not numpy.isfinite(corners).all():
            raise InvalidValueError(f"the corners must be two points of {dimensions} finite numbers")
        axes = numpy.array([[1.0, 0.0], [0.0, -1.0]])
        if dimensions == 3:
            right = numpy.array([math.cos(self.yaw), 0.0, -math.sin(self.yaw)])
            forward = numpy.array([-math.sin(self.yaw), 0.0, -math.cos(self.yaw)])
            up = math.cos(self.pitch) * numpy.array([0.0, 1.0, 0.0]) + math.sin(self.pitch) * forward
            axes = numpy.stack([right, -up], axis=1)
        if self.y_down:
            axes[1] *= -1
        extents = numpy.abs(corners[1] - corners[0]) @ numpy.abs(axes)
        matrix = axes * 0.94 / ((extents / size).max() or 1.0)
        return matrix, 0.5 * numpy.array(size) - corners.mean(axis=0) @ matrix


def _rings(centers: Floats, normals: Floats, radii: Floats) -> Floats:
    """The corners of a closed polygon for each circle in 3D."""
    across = numpy.cross(normals, numpy.eye(3)[numpy.abs(normals).argmin(axis=1)])
    across /= numpy.linalg.norm(across, axis=1, keepdims=True) + 1e-30
    angles = numpy.linspace(0, math.tau, CIRCLE_CORNERS + 1)[:, None]
    spokes = numpy.cos(angles) * across[:, None] + numpy.sin(angles) * numpy.cross(normals, across)[:, None]
    rings: Floats = centers[:, None] + radii[:, None, None] * spokes
    return rings


def _clipped(starts: Floats, ends: Floats, limit: float) -> tuple[Floats, Floats]:
    """The parts of some lines within `limit` of the origin. One that misses that square starts outside it."""
    spans = ends - starts
    crossings = (numpy.array([-limit, limit])[:, None, None] - starts) / numpy.where(spans == 0, 1e-30, spans)
    first = crossings.min(axis=0).max(axis=1, keepdims=True, initial=0).clip(0, 1)
    last = crossings.max(axis=0).min(axis=1, keepdims=True, initial=1).clip(first, 1)
    return starts + first * spans, starts + last * spans


class Film:
    """Pictures of a world, to save as a GIF or to show in a notebook. The first picture fixes the view."""

    def __init__(self, camera: Camera | None = None, frames_per_second: float = 25.0) -> None:
        # A GIF counts in hundredths of a second, and browsers slow down frames of under two.
        if not 0.01 <= frames_per_second <= 50:
            raise InvalidValueError(f"a GIF has from 0.01 to 50 frames a second, not {frames_per_second}")
        self.camera = camera or Camera()
        self.frames_per_second = frames_per_second
        self.frames: list[Image.Image] = []

    def add(self, world: World) -> None:
        """Adds a picture of a world as it is."""
        self.camera = self.camera.fixed(world)
        self.frames.append(self.camera.picture(world).quantize(64, Image.Quantize.FASTOCTREE))

    def to_bytes(self) -> bytes:
        """The bytes of the GIF."""
        if not self.frames:
            raise InvalidValueError("the film has no pictures yet")
        times = [10 * round(100 * index / self.frames_per_second) for index in range(len(self.frames) + 1)]
        file = io.BytesIO()
        durations = numpy.diff(times).tolist()
        self.frames[0].save(
            file, "GIF", save_all=True, append_images=self.frames[1:], duration=durations, loop=0
        )
        return file.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the GIF."""
        Path(path).write_bytes(self.to_bytes())

    def _repr_mimebundle_(self, **_: object) -> dict[str, bytes]:
        return {"image/gif": self.to_bytes()} if self.frames else {}


def save_gif(
    world: World, path: str | os.PathLike[str], seconds: float, camera: Camera | None = None
) -> Film:
    """Steps a world for some seconds, and saves that as a GIF. To act on it between steps, use a `Film`."""
    if world.time_step == 0 or not 0 <= seconds < math.inf:
        raise InvalidValueError("a film needs a time step above zero, and a finite length of zero or more")
    if not Path(path).parent.is_dir():
        raise FileNotFoundError(f"there is no folder {Path(path).parent}")
    steps_per_frame = max(1, round(1 / (30 * world.time_step)))
    film = Film(camera, 1 / (steps_per_frame * world.time_step))
    film.add(world)
    for _ in range(round(seconds * film.frames_per_second)):
        world.step(steps=steps_per_frame)
        film.add(world)
    film.save(path)
    return film
