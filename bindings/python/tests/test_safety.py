"""No call crashes the interpreter, from any thread, and nothing leaks."""

import _thread
import contextlib
import gc
import math
import random
import resource
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import throng


def test_a_removed_body_raises_and_the_world_goes_on(space):
    world = space.busy()
    body, joint = world.joints[0].bodies[1], world.joints[0]
    collider = body.colliders[0]
    body.remove()
    for call in (lambda: body.position, body.wake, body.remove, lambda: joint.angle, lambda: collider.shape):
        with pytest.raises(throng.HandleError):
            call()
    with pytest.raises(throng.HandleError):
        space.busy().positions(world.body_ids())
    assert (body.exists, repr(body)) == (False, "<Body 21: removed>")
    world.step()


def test_mistakes_are_named(space):
    world = space.World()
    with pytest.raises(throng.InvalidValueError, match="radius"):
        space.Shape.ball(-1)
    with pytest.raises(throng.InvalidValueError, match=f"position: expected a sequence of {space.n} numbers"):
        world.add_body(position=(1, 2, 3, 4))
    with pytest.raises(throng.InvalidValueError, match="kinematic"):
        world.add_body(kind="fixed")
    with pytest.raises(TypeError, match=r"'elasticity'.*restitution"):
        world.add_body(elasticity=1)
    with pytest.raises(TypeError, match="gravty"):
        space.World(gravty=space.v(0, 1))
    with pytest.raises(throng.InvalidValueError, match="steps"):
        world.step(steps=-1)
    with pytest.raises(throng.InvalidValueError, match="positions must make an array"):
        world.add_bodies(space.Shape.ball(1), [space.v(0, 0), (1,)])
    with pytest.raises(throng.InvalidValueError, match="size"):
        world.picture(size=100)
    with pytest.raises(throng.InvalidValueError, match="32 layers"):
        world.add_body(space.Shape.ball(1), mask=1 << 32)
    with pytest.raises(throng.InvalidValueError, match="`mass`"):
        world.add_bodies(space.Shape.ball(1), [space.v(0, 0)], mass=1, masses=[2])
    with pytest.raises(TypeError, match=r"spring: expected a throng\.Spring"):
        world.add_joint("distance", world.add_body(), world.add_body(), spring=(1, 2))
    other = {2: throng.d3, 3: throng.d2}[space.n]
    with pytest.raises(TypeError, match=rf"d{5 - space.n}\.Shape.*d{space.n}\.Shape"):
        world.add_body(other.Shape.ball(1))


def test_a_push_that_overflows_changes_nothing(space):
    world = space.World()
    bodies = world.add_bodies(space.Shape.ball(1), [space.v(0, 0), space.v(5, 0)], mass=1e-3)
    before = world.state_hash()
    with pytest.raises(throng.InvalidValueError):
        world.apply_impulses([space.v(1, 0), space.v(1e37, 0)], bodies)
    with pytest.raises(throng.InvalidValueError):
        world.apply_forces(space.v(3e38, 0), [bodies[0], bodies[0]])
    assert world.state_hash() == before
    world.apply_impulses(space.v(1e13, 0))
    assert world.velocities()[:, 0] == pytest.approx(1e16)


def test_a_body_that_would_overflow_is_halted(space):
    world = space.World()
    body = world.add_body(kind="kinematic", position=space.v(3e38, 0), velocity=space.v(3e38, 0))
    world.step(1)
    assert list(world.halted_bodies()) == [body.id]


def test_a_batch_refuses_what_only_some_of_its_worlds_have(space):
    world = space.floored()
    worlds = space.Worlds(world, 3)
    worlds[2].add_body()
    with pytest.raises(throng.InvalidValueError, match="worlds 0 and 2 have different bodies"):
        worlds.positions()
    assert worlds.positions(world.bodies).shape == (3, 1, space.n)
    with pytest.raises(throng.InvalidValueError, match="share one time step"):
        worlds[1].time_step = 0.1


def test_too_many_pairs_says_whether_it_stepped(space):
    world = space.World(pair_limit=100)
    world.add_bodies(space.Shape.ball(1), numpy.zeros((50, space.n)), trigger=True)
    with pytest.raises(throng.TooManyPairsError) as raised:
        world.step()
    assert raised.value.stepped


def test_the_world_owns_its_shapes_and_objects_own_their_world(space):
    body = space.floored().add_body(space.block(1, 1).scaled(0.5), position=space.v(0, 3))
    gc.collect()
    body.world.step(steps=120)
    assert body.position[1] == pytest.approx(0.5, abs=0.01)


def test_half_a_million_reads_leave_memory_flat(space):
    world = space.busy()

    def peak_after(count):
        for _ in range(count):
            world.positions()
        for _ in range(count // 50):
            world.collision_stays()
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    before = peak_after(10_000)
    assert peak_after(500_000) < before + 4096


@pytest.fixture
def ctrl_c():
    """A shell's background job starts with Ctrl-C ignored, and Python leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c")
def test_a_step_lets_other_threads_run_and_ctrl_c_stop_it(space):
    world = space.busy()
    # The timer can only fire while the step has let go of the interpreter.
    threading.Timer(0.1, _thread.interrupt_main).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        world.step(steps=10**12)
    assert time.monotonic() - start < 30
    world.step()


def test_arguments_and_finalisers_may_call_back(space):
    world = space.busy()

    class Meddler:
        def __float__(self):
            world.step()
            return 1.0

        def __del__(self):
            world.add_body()

    count = world.body_count
    world.bodies[1].position = [Meddler() for _ in range(space.n)]
    assert world.body_count == count + space.n


def call_at_random(space, world, seed):
    """Calls every method and property with all sorts of arguments. A panic is no Exception, so it fails."""
    choose = random.Random(seed)
    batch = space.Worlds(world, 2)
    things = [world, batch, world.snapshot(), space.Shape.ball(1), *world.joints, *world.bodies[19:]]
    things += [world.bodies[0].colliders[0], world.particle(world.particle_ids()[0])]
    values = [
        None,
        0,
        1,
        3,
        -1,
        0.5,
        1e30,
        math.nan,
        2**70,
        True,
        "x",
        "revolute",
        b"",
        [],
        [[]],
        space.v(1, 2),
    ]
    values += [
        space.v(0, 0),
        space.v(1e38, 0),
        numpy.ones((3, space.n)),
        numpy.ones((2, 0)),
        world.body_ids(),
    ]
    values += [throng.Motor(5, 1), throng.Spring(1), throng.Freedom(), *things]
    done = 0
    for _ in range(500):
        thing = choose.choice(things)
        # These would write files or draw, or take a body's id for a number of steps.
        name = choose.choice(
            [name for name in dir(thing) if name not in ("save", "picture", "step") and name[0] != "_"]
        )
        with contextlib.suppress(Exception):
            if callable(member := getattr(thing, name)):
                member(*choose.choices(values, k=choose.randrange(4)))
            else:
                setattr(thing, name, choose.choice(values))
            done += 1
        with contextlib.suppress(throng.TooManyPairsError):
            if choose.random() < 0.01:
                choose.choice([world, batch]).step(0.01)
    return done


def test_random_calls_from_many_threads_only_raise(space):
    start = space.busy()
    with ThreadPoolExecutor(4) as pool:
        # Calls soon remove or spoil what they work on, so each seed has a world of its own.
        assert sum(pool.map(lambda seed: call_at_random(space, start.copy(), seed), range(100))) > 2500


def test_threads_take_turns_on_one_world(space):
    world = space.busy()
    count = world.body_count

    def meddle(_):
        body = world.add_body(space.Shape.ball(0.1), position=space.v(50, 1))
        world.step()
        assert body.id in world.body_ids()
        body.remove()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(meddle, range(400)))
    assert world.body_count == count


def test_an_id_is_good_for_only_its_own_kind(space):
    world = space.busy()
    for ids in (world.particle_ids(), world.joint_ids(), [world.bodies[1].colliders[0].id], [0, 1]):
        with pytest.raises(throng.HandleError, match="no id of that kind"):
            world.remove_bodies(ids)
    assert world.positions(world.body_ids().astype(numpy.int64)).tolist() == world.positions().tolist()


def test_no_option_is_dropped(space):
    world = space.busy()
    with pytest.raises(throng.InvalidValueError, match="without a shape"):
        world.add_body(friction=0.1)
    with pytest.raises(throng.InvalidValueError, match="not both"):
        world.add_joint("fixed", *world.bodies[:2], anchor=space.v(0, 0), anchors=[space.v(0, 0)] * 2)
    with pytest.raises(throng.InvalidValueError, match="layers"):
        world.add_body(space.Shape.ball(1), layers=2**32)


def test_a_failure_in_a_batch_says_that_the_others_have_stepped(space):
    worlds = space.Worlds(space.busy(), 3)
    worlds[1].pair_limit = 2
    with pytest.raises(throng.TooManyPairsError, match=r"world 1.*other worlds") as raised:
        worlds.step()
    assert raised.value.stepped


def test_a_row_that_only_the_engine_refuses_changes_no_world(space):
    world = space.World()
    walkers = world.add_bodies(space.Shape.ball(1), [space.v(0, 0), space.v(5, 0)], kind="character")
    heavy = world.add_body(space.Shape.ball(1))
    speck = world.add_body(space.Shape.ball(1), mass=1e-28)
    mote = world.add_body(space.Shape.ball(1e-9), density=1e-30)
    joints = [world.add_joint("revolute", heavy, speck), world.add_joint("fixed", heavy, speck)]
    worlds = space.Worlds(world, 2)
    for call in [
        lambda: worlds.set_walks([[space.v(1, 0)] * 2, [space.v(1, 0), space.v(2e9, 0)]], walkers),
        lambda: worlds.apply_impulses([space.v(1, 0), space.v(9e11, 0)], [heavy, speck]),
        lambda: worlds.apply_impulses(space.v(2, 0), [heavy, mote]),
        lambda: worlds.set_motors(joints, max_forces=1),
        lambda: worlds.set_motors([joints[0]] * 2, max_forces=[1, math.nan]),
    ]:
        with pytest.raises(throng.InvalidValueError, match="row 1"):
            call()
        assert worlds.state_hashes().tolist() == [world.state_hash()] * 2
    with pytest.raises(throng.HandleError, match="row 0 of world 1"):
        worlds.set_positions(space.v(0, 0), [worlds[0].add_body()])
    with pytest.raises(throng.InvalidValueError, match="on the batch"):
        worlds[0].threads = 1
    worlds.set_walks(space.v(5e8, 0), walkers)
    assert worlds[1].body(walkers[1]).walk == space.v(5e8, 0)


def test_a_whole_number_out_of_range_is_an_invalid_value(space):
    world = space.busy()
    for call in [
        lambda: space.World(substeps=-1),
        lambda: space.World(threads=-1),
        lambda: space.Worlds(world, -1),
        lambda: setattr(world.bodies[0], "user_data", -1),
        lambda: world.nearest(space.v(0, 0), -1),
        lambda: throng.find_pairs([], limit=-1),
    ]:
        with pytest.raises(throng.InvalidValueError, match="-1 is out of range"):
            call()
