"""Arrays in and out, the pair finder, and many worlds."""

import numpy
import pytest
import throng
from numpy.testing import assert_allclose, assert_array_equal
from throng import InvalidValueError


def crowd(space, count=12):
    world = space.World()
    places = 3 * numpy.arange(count * space.n).reshape(count, space.n)
    return world, world.add_bodies(space.Shape.ball(0.5), places, masses=2), places


def layouts(values):
    yield from (values.astype(kind) for kind in ("f2", "f4", "f8", ">f4", "g", "i2"))
    yield from (values.tolist(), numpy.asfortranarray(values, "f4"), values.astype("f4")[::-1].copy()[::-1])
    yield numpy.repeat(values.astype("f4"), 2, axis=1)[:, ::2]
    yield numpy.frombuffer(b"\0" + values.astype("f4").tobytes(), "f4", offset=1).reshape(values.shape)


def test_any_type_order_and_stride_gives_the_same(space):
    world, _, places = crowd(space)
    for values in layouts(places):
        world.set_velocities(space.v(0, 0))
        world.set_velocities(values)
        assert_array_equal(world.velocities(), places.astype("f4"), strict=True)


def test_arrays_agree_with_objects(space):
    world, ids, _ = crowd(space)
    world.apply_impulses([space.v(2, 0), space.v(0, 4)], ids[[5, 1]])
    world.set_angular_velocities(space.about_z(1), [world.body(ids[1])])
    world.step(steps=5)
    rows = [numpy.hstack([b.position, b.rotation, b.velocity, b.angular_velocity]) for b in world.bodies]
    assert_array_equal(world.states(), rows)
    assert_array_equal(world.velocities(ids[[1, 5]]), [space.v(0, 2), space.v(1, 0)])
    other, _, _ = crowd(space)
    other.set_states(world.states())
    assert_allclose(other.states(), rows, atol=1e-6)


def test_a_wrong_shape_says_which_was_wanted(space):
    world, _, places = crowd(space)
    with pytest.raises(InvalidValueError, match=rf"shape \(12, {space.n}\), not \({space.n}, 12\)"):
        world.set_positions(places.T)
    with pytest.raises(InvalidValueError, match=rf"shape \(n, {space.n}\), not \(5,\)"):
        world.add_bodies(space.Shape.ball(1), numpy.zeros(5))
    with pytest.raises(InvalidValueError, match="real numbers"):
        world.set_positions(places * 1j)
    with pytest.raises(InvalidValueError, match="whole numbers"):
        world.add_bodies(space.Shape.ball(1), places, user_data=-1)


def test_refused_input_changes_nothing(space):
    world, ids, places = crowd(space)
    world.body(ids[-1]).kind = "static"
    before = world.state_hash()
    bad = places.astype(float)
    bad[-1] = numpy.nan
    calls = [
        lambda: world.set_positions(bad),
        lambda: world.set_velocities(places),
        lambda: world.apply_forces(space.v(1, 0), [ids[0], 7]),
        lambda: world.add_bodies(space.Shape.ball(1), bad),
        lambda: world.remove_bodies([ids[0], 7]),
    ]
    if space.n == 3:
        calls.append(lambda: world.set_rotations([(0, 1, 0, 0), (0, 0, 0, 0)], ids[:2]))
    for call in calls:
        with pytest.raises(throng.ThrongError):
            call()
        assert world.state_hash() == before


def test_empty_arrays_have_their_shapes(space):
    world = space.World()
    assert world.add_bodies(space.Shape.ball(1), []).shape == (0,)
    assert world.positions().shape == world.collision_enters().point.shape == (0, space.n)
    assert world.cast_rays(space.v(0, 0), []).shape == (0,)
    world.set_velocities([])


def test_many_rays_agree_with_single_ones(space):
    world = space.busy()
    directions = numpy.random.default_rng(1).normal(size=(200, space.n))
    hits = world.cast_rays(space.v(-2, 3), directions, 30)
    assert 0 < hits.hit.sum() < 200
    assert not hits.user_data.any()
    for direction, record in zip(directions, hits, strict=True):
        hit = world.cast_ray(space.v(-2, 3), direction, 30)
        assert (record.distance, record.body) == ((hit.distance, hit.body.id) if hit else (30, 0))


def test_pairs_are_those_of_brute_force(space):
    random = numpy.random.default_rng(2)
    least = random.integers(0, 20, (300, space.n))
    greatest = least + random.integers(0, 4, (300, space.n))
    boxes = numpy.hstack([least, greatest])
    meets = ((least[:, None] <= greatest) & (least <= greatest[:, None])).all(axis=2)
    assert_array_equal(throng.find_pairs(boxes), numpy.argwhere(numpy.triu(meets, 1)))
    assert_array_equal(throng.find_pairs(boxes[:100], boxes[100:]), numpy.argwhere(meets[:100, 100:]))
    with pytest.raises(throng.TooManyPairsError):
        throng.find_pairs(boxes, limit=5)
    with pytest.raises(InvalidValueError, match=r"\(n, 4\) or \(n, 6\), not \(300, 3\)"):
        throng.find_pairs(boxes[:, :3])


def test_each_of_many_worlds_ends_as_it_would_alone(space):
    world = space.busy()
    worlds, speeds = space.Worlds(world, 9), numpy.arange(9.0)
    worlds.set_motors(max_forces=50, speeds=speeds[:, None])
    worlds.step(steps=20)
    assert worlds.states().shape == (9, world.body_count, 6 if space.n == 2 else 13)
    for index, speed in enumerate(speeds):
        alone = world.copy()
        alone.joints[0].motor = throng.Motor(50, speed)
        alone.step(steps=20)
        assert worlds.state_hashes()[index] == worlds[index].state_hash() == alone.state_hash()
        stays = worlds.collision_stays()
        assert_array_equal(stays[stays.world == index].point, alone.collision_stays().point)
        assert worlds.joint_angles()[index, 0] == alone.joints[0].angle


def test_chosen_worlds_are_reset(space):
    world = space.busy()
    worlds = space.Worlds(world, 4)
    worlds.step()
    later = worlds[0].snapshot()
    worlds.step()
    last = worlds[0].state_hash()
    worlds.reset([True, False, False, False])
    worlds.reset([-1, 1], later)
    assert worlds.state_hashes().tolist() == [
        world.state_hash(),
        later.state_hash(),
        last,
        later.state_hash(),
    ]
    with pytest.raises(IndexError):
        worlds.reset([0, 4])
    with pytest.raises(InvalidValueError, match="at most"):
        space.Worlds(world, 10**12)


def test_user_data_keeps_all_64_bits(space):
    world = space.World()
    world.add_bodies(space.Shape.ball(1), numpy.zeros((2, space.n)), user_data=[1, 2**63 + 1])
    assert world.user_data().tolist() == [1, 2**63 + 1]


def test_numpy_tells_ids_apart_among_python_numbers(space):
    world = space.World()
    world.add_bodies(space.Shape.ball(1), [space.v(0.5 * i, 0) for i in range(200)])
    world.bodies[0].remove()
    world.add_body(space.Shape.ball(1))
    world.step()
    chosen = [body.id for body in world.bodies[:40]]
    assert numpy.isin(world.body_ids(), chosen).sum() == 40
    firsts = world.collision_enters().first_body
    assert numpy.isin(firsts, chosen).tolist() == [first in chosen for first in firsts.tolist()]


def test_bodies_may_be_named_in_any_way(space):
    world = space.busy()
    body = world.bodies[3]
    ids = numpy.array([body.id])
    for name in [body, body.id, ids[0], ids, ids.astype(numpy.uint64), numpy.array([body]), {body}]:
        assert_array_equal(world.positions(name), [body.position])


@pytest.mark.parametrize("shape", [(3, 1), (1, 4), (1, 1), (1,), (4,), (), (3, 4)])
def test_rows_are_broadcast_as_numpy_does_it(space, shape):
    world = space.World()
    world.add_bodies(space.Shape.ball(1), numpy.zeros((4, space.n)))
    worlds = space.Worlds(world, 3)
    values = numpy.random.default_rng(0).integers(100, size=(*shape, space.n))
    worlds.set_velocities(values)
    assert_array_equal(worlds.velocities(), numpy.broadcast_to(values, (3, 4, space.n)))
    with pytest.raises(InvalidValueError, match="shape"):
        worlds.set_velocities(values[..., :1])


def test_each_world_casts_a_fan_of_rays_from_its_own_place(space):
    worlds = space.Worlds(space.floored(), 2)
    origins = [[space.v(0, 3)], [space.v(0, 6)]]
    hits = worlds.cast_rays(origins, [space.v(0, -1), space.v(4, -3)])
    assert_allclose(hits.distance, [[3, 5], [6, 10]], rtol=1e-6)


def test_joints_are_added_in_bulk(space):
    def links():
        world = space.World(gravity=space.v(0, -10))
        world.add_body(kind="static")
        world.add_bodies(space.block(0.5, 0.1), [space.v(i + 0.5, 0) for i in range(5)])
        return world, world.body_ids()

    points = [space.v(i, 0) for i in range(5)]
    (bulk, ids), (single, others) = links(), links()
    with pytest.raises(InvalidValueError, match="itself"):
        bulk.add_joints("revolute", ids[:2], ids[[1, 1]])
    joints = bulk.add_joints("revolute", ids[:-1], ids[1:], anchor=points, friction=0.1)
    for a, b, point in zip(others[:-1], others[1:], points, strict=True):
        single.add_joint("revolute", a, b, anchor=point, friction=0.1)
    bulk.step(steps=20)
    single.step(steps=20)
    assert_array_equal(bulk.joint_angles(joints), single.joint_angles())
    assert sorted(bulk.moved_bodies()) == sorted(ids[1:])
    rods = bulk.add_joints("distance", ids[0], ids[1:])
    assert_allclose(bulk.joint_travels(rods), numpy.linalg.norm(bulk.positions(ids[1:]), axis=1), rtol=1e-6)


def test_a_batch_is_reset_by_numpy_where(space):
    world = space.busy()
    worlds = space.Worlds(world, 3)
    worlds.step()
    worlds.reset(numpy.where([False, True, True]))
    assert (worlds.state_hashes() == world.state_hash()).tolist() == [False, True, True]


def test_water_is_told_from_grains(space):
    world = space.floored()
    grain = world.add_particles([space.v(0, 0.1)], 0.1)
    world.add_particles([space.v(5, 100)], 0.1, water=True)
    world.step(steps=90)
    assert_array_equal(world.particle_ids()[~world.particles_are_water()], grain)
    assert world.sleeping_particle_count == 1


def test_rods_in_bulk_have_their_own_ends(space):
    world = space.World()
    top = world.add_body(kind="static")
    bobs = world.add_bodies(space.Shape.ball(0.05), [space.v(3, 0), space.v(5, 0)])
    ends = [[space.v(0, 4), space.v(3, 0)], [space.v(0, 12), space.v(5, 0)]]
    assert_allclose(world.joint_travels(world.add_joints("distance", top, bobs, anchors=ends)), [5, 13])
    rods = world.add_joints("distance", top, bobs, local_anchors=[space.v(1, 0), space.v(0, 0)])
    assert_allclose(world.joint_travels(rods), [2, 4])


def test_one_ray_is_cast_to_many_distances(space):
    hits = space.floored().cast_rays(space.v(0, 2), space.v(0, -1), [1, 3, 5])
    assert hits.hit.tolist() == [False, True, True]
    assert_allclose(hits.distance, [1, 2, 2])
