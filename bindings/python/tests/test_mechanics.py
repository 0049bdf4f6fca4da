"""Each part of the engine through Python, against closed-form mechanics."""

import math

import numpy
import pytest
from pytest import approx  # noqa: PT013
from throng import Freedom, Motor, Spring, d2, d3


def test_a_body_falls_lands_and_sleeps(space):
    world = space.floored()
    ball = world.add_body(space.Shape.ball(0.5), position=space.v(0, 5.5), user_data=2**64 - 1)
    world.step(steps=30)
    assert ball.velocity == approx(space.v(0, -5), abs=1e-4)
    while not len(hits := world.collision_enters()):
        world.step()
    assert (world.body(hits.second_body[0]), hits.second_data[0]) == (ball, 2**64 - 1)
    assert (hits.approach_speed[0], tuple(hits.normal[0])) == (approx(10, abs=0.2), space.v(0, 1))
    world.step(steps=60)
    assert ball.sleeping
    assert ball.position == approx(space.v(0, 0.5), abs=0.01)
    assert ball.contacts().second_body.tolist() == [world.bodies[0].id]


def test_every_option_is_the_property_of_its_name(space):
    of_body = {
        "position": space.v(1, 2), "velocity": space.v(3, 4), "angular_velocity": space.about_z(5), "mass": 6,
        "rotation": 0.5 if space.n == 2 else (0, 1, 0, 0), "gravity_scale": 7, "linear_damping": 8,
        "angular_damping": 9, "bullet": True, "can_sleep": False, "enabled": False, "user_data": 10,
        "rotation_locked": True, "locked_translation": [False, False, True][-space.n :],
        "walk": space.v(1, 0), "max_slope": 0.25, "step_height": 0.125, "up": space.v(1, 0),
    }  # fmt: skip
    of_collider = {
        "offset": space.v(1, 2), "density": 3, "friction": 4, "restitution": 0.5, "friction_rule": "min",
        "restitution_rule": "average", "rolling_resistance": 0.25, "one_way": space.v(0, 1), "trigger": True,
        "surface_velocity": space.v(5, 0), "swept": True, "stops_at_solids": True, "layers": 6, "mask": 7,
    }  # fmt: skip
    world, ball = space.World(), space.Shape.ball(1)
    for name, value in (of_body | of_collider).items():
        kind = "character" if name in ("walk", "max_slope", "step_height", "up") else "dynamic"
        bodies = [world.add_body(ball, kind=kind, **{name: value}), world.add_body(ball, kind=kind)]
        given, plain = bodies if name in of_body else [body.colliders[0] for body in bodies]
        assert getattr(plain, name) != value, name
        setattr(plain, name, value)
        assert getattr(given, name) == getattr(plain, name) == approx(value), name


def test_forces_follow_newton(space):
    world = space.World()
    body = world.add_body(space.Shape.ball(1), mass=2)
    body.apply_impulse(space.v(0, 4), at=space.v(1, 0))
    inertia = 1 if space.n == 2 else 0.8
    assert body.angular_velocity == approx(space.about_z(4 / inertia))
    for _ in range(60):
        body.apply_force(space.v(6, 0))
        body.apply_torque(space.about_z(-4))
        world.step()
    assert body.velocity == approx(space.v(3, 2), abs=1e-4)
    assert body.angular_velocity == approx(space.about_z(0), abs=1e-3)


def test_a_pendulum_has_its_period(space):
    world = space.World(gravity=space.v(0, -10))
    bob = world.add_body(
        space.Shape.ball(0.01), position=space.v(2.5 * math.sin(0.05), -2.5 * math.cos(0.05))
    )
    hinge = world.add_joint("revolute", world.add_body(kind="static"), bob, anchor=space.v(0, 0))
    world.step(math.pi / 200, steps=100)
    assert hinge.angle == approx(-0.1, abs=1e-3)


def test_a_joint_is_driven_limited_and_broken(space):
    world = space.World()
    frame, slider = world.add_body(kind="static"), world.add_body(space.Shape.ball(0.1), mass=1)
    joint = world.add_joint("prismatic", frame, slider, limits=(0, 2), motor=Motor(100, speed=1), user_data=5)
    assert (joint.limits, joint.motor, joint.bodies) == ((0, 2), Motor(100, speed=1), (frame, slider))
    world.step(steps=60)
    assert (joint.travel, joint.speed) == approx((1, 1), abs=0.01)
    joint.motor, joint.spring = None, Spring(2, rest=0.5)
    world.step(steps=120)
    assert joint.along("x") == approx((0.5, 0), abs=0.01)
    joint.set_freedom("y", Freedom(motor=Motor(100, position=1)))
    assert joint.freedom("y") == Freedom(motor=Motor(100, position=1))
    joint.break_force = 10
    world.step()
    assert world.broken_joints().user_data.tolist() == [5]
    assert not joint.exists


def test_a_character_walks_to_a_wall_and_jumps(space):
    world = space.floored()
    wall = world.add_body(space.block(0.5, 5), kind="static", position=space.v(3.5, 0))
    player = world.add_body(
        space.Shape.ball(0.5), kind="character", position=space.v(0, 0.5), walk=space.v(3, 0)
    )
    world.step(steps=90)
    assert (player.ground.body, player.wall.body, player.ceiling) == (world.bodies[0], wall, None)
    player.jump(5)
    world.step(steps=30)
    assert player.position == approx(space.v(2.5, 1.75), abs=0.01)


def test_a_trigger_reports_a_passage(space):
    world = space.World()
    zone = world.add_body(space.block(1, 1), kind="static", trigger=True)
    runner = world.add_body(space.Shape.ball(0.25), position=space.v(-3, 0), velocity=space.v(60, 0))
    log = []
    for _ in range(6):
        world.step()
        for name in ("enters", "stays", "exits"):
            log += [
                (name, *pair)
                for pair in getattr(world, f"trigger_{name}")()[["trigger_body", "other_body"]].tolist()
            ]
    assert log == [(name, zone.id, runner.id) for name in ("enters", "stays", "stays", "exits")]


def test_queries_see_what_their_filter_lets_them(space):
    world, ball, origin, right = space.World(), space.Shape.ball(0.5), space.v(0, 0), space.v(1, 0)
    player = world.add_body(ball)
    mist = world.add_body(ball, position=space.v(2, 0), trigger=True)
    (grain,) = world.add_particles([space.v(3, 0)], 0.25)
    wall = world.add_body(space.block(0.5, 0.5), position=space.v(6, 0), kind="static", layers=2)
    assert world.cast_ray(origin, right).body == player
    assert world.cast_ray(origin, right, triggers=True, exclude=[player]).body == mist
    assert world.cast_ray(origin, right, particles=True, from_inside=False).particle.id == grain
    assert world.cast_ray(origin, right, 5, mask=2) is None
    assert [hit.distance for hit in world.cast_ray_all(origin, right)] == [0, 5.5]
    assert world.cast_shape(ball, origin, right, mask=2).distance == approx(5, abs=1e-3)
    assert [hit.body for hit in world.nearest(space.v(5, 0), 2)] == [wall, player]
    assert world.overlap_point(space.v(6, 0)) == world.overlap_shape(ball, space.v(5.2, 0)) == wall.colliders
    assert world.penetrations(ball, space.v(5.2, 0))[0].distance == approx(-0.2, abs=1e-3)
    slid = world.move_and_slide(ball, origin, space.v(9, 0), mask=2)
    assert (slid.position[0], slid.wall.body) == (approx(5, abs=0.01), wall)


def test_tiles_are_dug(space):
    world = space.World()
    grid = numpy.ones((3,) * space.n, dtype=bool)
    (tiles,) = world.add_body(
        space.Shape.tiles((1,) * space.n, numpy.argwhere(grid)), kind="static"
    ).colliders
    for depth in (2, 1, 0):
        hit = world.cast_ray((0.5, 9, 0.5)[: space.n], space.v(0, -1))
        assert hit.part == (0, depth, 0)[: space.n]
        tiles.set_tile(hit.part, solid=False)


def test_blasts_and_attractors(space):
    world = space.World()
    planet = world.add_body(space.Shape.ball(0.5), position=space.v(10, 0))
    world.apply_blast(space.v(10, -2.5), 4, speed=20)
    assert planet.velocity == approx(space.v(0, 10), abs=1e-3)
    sun = world.add_attractor(space.v(0, 0), 1000, 1)
    world.step(steps=300)
    assert math.hypot(*planet.position) == approx(10, abs=0.05)
    sun.remove()
    assert world.attractors == []


def test_particles_are_steered_into_a_trigger(space):
    world = space.World()
    world.add_body(space.Shape.ball(1), kind="static", trigger=True)
    count = len(world.fill_with_particles((5,) * space.n, (7,) * space.n, 0.25, user_data=7))
    assert count == 4**space.n
    for _ in range(400):
        places = world.particle_positions()
        world.steer_particles(-3 * places / numpy.linalg.norm(places, axis=1, keepdims=True), 0.3)
        world.step()
        enters = world.particle_enters()
        count -= (enters.particle_data == 7).sum()
        world.remove_particles(enters.particle)
    assert count == world.particle_count == 0


CUBE = numpy.argwhere(numpy.ones((2, 2, 2)))


@pytest.mark.parametrize(
    ("module", "shape", "measure"),
    [
        (d2, d2.Shape.polygon([(0, 0), (2, 0), (0, 3)]), 3),
        (d2, d2.Shape.capsule((0, 0), (2, 0), 1), 4 + math.pi),
        (d2, d2.Shape.decompose([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)]), 5),
        (d3, d3.Shape.hull(CUBE).scaled((1, 2, 3)), 6),
        (d3, d3.Shape.cylinder(1, 1), 2 * math.pi),
        (d3, d3.Shape.cone(1.5, 1).scaled(2), 8 * math.pi),
    ],
)
def test_a_shape_weighs_its_area_or_volume(module, shape, measure):
    assert module.World().add_body(shape, density=2).mass == approx(2 * measure)


def test_a_height_field_has_rows_along_z():
    world = d3.World()
    world.add_body(d3.Shape.height_field([[0, 1, 2], [3, 4, 5]], (1, 10)), kind="static")
    assert world.cast_ray((1.5, 9, 5), (0, -1, 0)).point[1] == approx(3)


def test_a_mask_may_be_inverted(space):
    world = space.World()
    body = world.add_body(space.Shape.ball(1), layers=2, mask=~2)
    assert body.colliders[0].mask == 0xFFFF_FFFD
    assert world.cast_ray(space.v(-5, 0), space.v(1, 0), mask=~2) is None
    assert world.cast_ray(space.v(-5, 0), space.v(1, 0), mask=~1).body == body


def test_a_target_joint_drags_its_body_to_its_target(space):
    world = space.World()
    body = world.add_body(space.Shape.ball(1))
    world.add_joint("target", body, target=space.v(3, 4), motor=Motor(1000, position=0))
    world.step(steps=60)
    assert body.position == pytest.approx(space.v(3, 4), abs=0.01)


def test_equal_shapes_are_one_key(space):
    def shapes():
        return [space.Shape.ball(1), space.block(1, 2), space.Shape.tiles((1,) * space.n, [(0,) * space.n])]

    assert len({*shapes(), *shapes()}) == 3
