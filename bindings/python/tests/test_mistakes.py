"""A mistake is refused, with a message that says where it is."""

import math
import pickle
import subprocess
import sys

import numpy
import pytest
import throng

FIRST_WORLDS = """
import os, pickle, sys
from throng.d2 import World

World()
is_child = os.fork() == 0
body = World().add_body()
if not is_child:
    os.wait()
pickle.dump(body.id, sys.stdout.buffer)
"""


def test_the_worlds_of_other_processes_have_other_ids():
    ids = []
    for _ in range(2):
        with subprocess.Popen([sys.executable, "-c", FIRST_WORLDS], stdout=subprocess.PIPE) as run:
            ids += [pickle.load(run.stdout), pickle.load(run.stdout)]
    # Any two may be the same by chance, once in 65,536.
    assert len(set(ids)) >= 3


def test_a_refused_read_names_its_row_and_world(space):
    world = space.World()
    ids = world.add_bodies(space.Shape.ball(0.1), [space.v(x, 0) for x in range(3)])
    joints = world.add_joints("revolute", ids[:-1], ids[1:])
    worlds = space.Worlds(world, 4)
    worlds[3].body(ids[2]).remove()
    for read, asked in [
        ("positions", ids[1:]),
        ("states", ids[1:]),
        ("masses", ids[1:]),
        ("joint_angles", joints),
    ]:
        with pytest.raises(throng.HandleError, match=r"^row 1 of world 3: stale"):
            getattr(worlds, read)(asked)
        with pytest.raises(throng.HandleError, match=r"^row 1: stale"):
            getattr(worlds[3], read)(asked)

    directions = numpy.ones((4, 2, space.n))
    directions[2, 1] = 0
    with pytest.raises(throng.InvalidValueError, match=r"^row 1 of world 2: "):
        worlds.cast_rays(space.v(0, 5), directions)
    with pytest.raises(throng.InvalidValueError, match=r"^row 2: "):
        world.add_bodies(space.Shape.ball(1), [space.v(0, 0)] * 3, scales=[1, 1, -1])
    grains = world.add_particles([space.v(0, 3), space.v(1, 3)], 0.1)
    world.particle(grains[1]).remove()
    with pytest.raises(throng.HandleError, match=r"^row 1: "):
        world.particle_positions(grains)


def test_worlds_with_as_many_bodies_may_still_differ(space):
    world = space.World()
    body = world.add_body()
    worlds = space.Worlds(world, 3)
    worlds[2].body(body).remove()
    worlds[2].add_body()
    with pytest.raises(throng.InvalidValueError, match="worlds 0 and 2 have different bodies"):
        worlds.body_ids()


def test_a_mask_of_numbers_is_not_taken_for_indices(space):
    world = space.World()
    world.add_body(velocity=space.v(1, 0))
    worlds = space.Worlds(world, 3)
    worlds.step()
    with pytest.raises(throng.InvalidValueError, match="booleans"):
        worlds.reset([0, 0, 1])
    worlds.reset([0, 1])
    assert (worlds.positions()[:, 0, 0] > 0).tolist() == [False, False, True]


def test_joints_in_bulk_name_their_mistakes(space):
    world = space.World()
    a, b = world.add_body(), world.add_body()
    with pytest.raises(TypeError, match="bogus"):
        world.add_joints("fixed", a, [], bogus=3)
    with pytest.raises(throng.InvalidValueError, match="`add_joint`"):
        world.add_joints("target", a, b)
    with pytest.raises(throng.InvalidValueError, match="not both"):
        world.add_joints("fixed", a, b, anchor=space.v(0, 0), anchors=[space.v(0, 0)] * 2)
    hinge = world.add_joint("revolute", a, b)
    with pytest.raises(throng.InvalidValueError, match="row 0"):
        world.set_motors(max_forces=1, speeds=math.inf)
    world.set_motors(max_forces=1, positions=0.5, speeds=math.inf)
    assert hinge.motor.position == 0.5
