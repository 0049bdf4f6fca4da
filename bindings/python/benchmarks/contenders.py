"""Two scenes in each engine. A contender is a function that takes a step and returns every position."""

from collections.abc import Callable
from typing import Any, TypeAlias

import Box2D
import numpy
import pyb2d3
import pymunk
import pymunk.batch
from numpy.typing import ArrayLike
from throng import d2

Contender: TypeAlias = Callable[[], ArrayLike]

DT = 1 / 60
# Box2D 2 takes these iterations, as its manual advises, and Box2D 3 these sub-steps, as Throng does.
ITERATIONS = (8, 3)
SUBSTEPS = 4

# Elastic balls without friction fly about in a square pen, as densely as in the scene `collisions`.
BALLS = 10_000
RADIUS = 0.125
HALF_PEN = 27.5
PLACES = ((numpy.argwhere(numpy.ones((100, 100))) - 49.5) * 0.55).tolist()
VELOCITIES = numpy.random.default_rng(1).uniform(-2, 2, (BALLS, 2)).tolist()
# The centre and the half extents of each wall.
WALLS = [
    ((x * (HALF_PEN + 1), y * (HALF_PEN + 1)), (1 + abs(y) * HALF_PEN, 1 + abs(x) * HALF_PEN))
    for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)]
]

# Each small world has a pendulum of three links, which starts level.
WORLDS = 4096
LINKS = 3
HALF_LINK = (0.25, 0.025)


def throng_balls() -> d2.World:
    world = d2.World(threads=1, sleep=False)
    world.add_bodies(d2.Shape.ball(RADIUS), PLACES, velocities=VELOCITIES, friction=0, restitution=1)
    for center, half in WALLS:
        world.add_body(d2.Shape.cuboid(half), kind="static", position=center, friction=0, restitution=1)
    return world


def throng_pendulums(threads: int | None) -> d2.Worlds:
    world = d2.World(gravity=(0, -10), sleep=False)
    last = world.add_body(kind="static")
    for index in range(LINKS):
        link = world.add_body(d2.Shape.cuboid(HALF_LINK), position=(0.5 * index + 0.25, 0))
        world.add_joint("revolute", last, link, anchor=(0.5 * index, 0))
        last = link
    return d2.Worlds(world, WORLDS, threads=threads)


def of_throng(world: d2.Bulk) -> Contender:
    def frame() -> ArrayLike:
        world.step(DT)
        return world.positions()

    return frame


def pymunk_balls() -> Contender:
    space = pymunk.Space()
    space.use_spatial_hash(4 * RADIUS, 10 * BALLS)
    space.collision_slop = 0.005
    for place, velocity in zip(PLACES, VELOCITIES, strict=True):
        body = pymunk.Body()
        body.position, body.velocity = place, velocity
        ball = pymunk.Circle(body, RADIUS)
        ball.density, ball.elasticity = 1, 1
        space.add(body, ball)
    for (x, y), (width, height) in WALLS:
        wall = pymunk.Poly.create_box_bb(
            space.static_body, pymunk.BB(x - width, y - height, x + width, y + height)
        )
        wall.elasticity = 1
        space.add(wall)
    buffer = pymunk.batch.Buffer()

    def frame() -> ArrayLike:
        space.step(DT)
        buffer.clear()
        pymunk.batch.get_space_bodies(space, pymunk.batch.BodyFields.POSITION, buffer)
        return numpy.frombuffer(buffer.float_buf()).reshape(-1, 2)

    return frame


def pymunk_pendulum() -> tuple[Callable[[], object], list[Any]]:
    space = pymunk.Space()
    space.gravity = (0, -10)
    links = [space.static_body]
    for index in range(LINKS):
        links.append(pymunk.Body())
        links[-1].position = (0.5 * index + 0.25, 0)
        box = pymunk.Poly.create_box(links[-1], (2 * HALF_LINK[0], 2 * HALF_LINK[1]))
        box.density = 1
        joint = pymunk.PivotJoint(links[-2], links[-1], (0.5 * index, 0))
        joint.collide_bodies = False
        space.add(links[-1], box, joint)
    return lambda: space.step(DT), links[1:]


def box2d_balls() -> Contender:
    world = Box2D.b2World(gravity=(0, 0), doSleep=False)
    balls = [
        world.CreateDynamicBody(position=place, linearVelocity=velocity)
        for place, velocity in zip(PLACES, VELOCITIES, strict=True)
    ]
    for ball in balls:
        ball.CreateCircleFixture(radius=RADIUS, density=1, friction=0, restitution=1)
    for center, half in WALLS:
        world.CreateStaticBody(position=center).CreatePolygonFixture(box=half, friction=0, restitution=1)

    def frame() -> ArrayLike:
        world.Step(DT, *ITERATIONS)
        return [ball.position.tuple for ball in balls]

    return frame


def box2d_pendulum() -> tuple[Callable[[], object], list[Any]]:
    world = Box2D.b2World(gravity=(0, -10), doSleep=False)
    links = [world.CreateStaticBody()]
    for index in range(LINKS):
        links.append(world.CreateDynamicBody(position=(0.5 * index + 0.25, 0)))
        links[-1].CreatePolygonFixture(box=HALF_LINK, density=1)
        world.CreateRevoluteJoint(bodyA=links[-2], bodyB=links[-1], anchor=(0.5 * index, 0))
    return lambda: world.Step(DT, *ITERATIONS), links[1:]


def pyb2d3_balls() -> Contender:
    world = pyb2d3.World(gravity=(0, 0), restitution_threshold=0)
    world.sleeping_enabled = False
    elastic = pyb2d3.shape_def(density=1, material=pyb2d3.surface_material(friction=0, restitution=1))
    balls = pyb2d3.Bodies()
    for place, velocity in zip(PLACES, VELOCITIES, strict=True):
        ball = world.create_dynamic_body(position=tuple(place), linear_velocity=tuple(velocity))
        ball.create_shape(elastic, pyb2d3.circle(radius=RADIUS))
        balls.append(ball)
    for center, half in WALLS:
        world.create_static_body(position=center).create_shape(elastic, pyb2d3.box(*half))

    def frame() -> ArrayLike:
        world.step(DT, SUBSTEPS)
        positions: ArrayLike = balls.get_positions()
        return positions

    return frame


def looped(make: Callable[[], tuple[Callable[[], object], list[Any]]]) -> Contender:
    """A Python loop over small worlds. The positions stay the engine's own vectors, which is the quickest."""
    worlds = [make() for _ in range(WORLDS)]
    links = [link for _, links in worlds for link in links]

    def frame() -> ArrayLike:
        for step, _ in worlds:
            step()
        return [link.position for link in links]

    return frame
