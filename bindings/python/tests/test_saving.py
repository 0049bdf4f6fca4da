"""Copies, pickles, files and pictures."""

import copy
import io
import json
import pickle
import subprocess
import sys

import numpy
import pytest
import throng
from PIL import Image
from throng import d2, d3


def hash_after(world, steps=90):
    world.step(steps=steps)
    return world.state_hash()


def test_copies_go_on_to_the_bit(space):
    world = space.busy()
    world.time_step, world.pair_limit = 0.01, 10**8
    copies = [world.copy(), copy.copy(world), copy.deepcopy(world), pickle.loads(pickle.dumps(world))]
    snapshot = pickle.loads(pickle.dumps(world.snapshot()))
    expected = hash_after(world)
    assert [(hash_after(other), other.pair_limit) for other in copies] == [(expected, 10**8)] * 4
    for target in (world, space.World()):
        target.restore(snapshot)
        assert hash_after(target) == expected


def test_a_pickle_goes_on_in_another_process(space):
    world = space.busy()
    script = "import pickle, sys; w = pickle.load(sys.stdin.buffer); w.step(steps=90); print(w.state_hash())"
    other = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(world), capture_output=True, check=True
    )
    assert int(other.stdout) == hash_after(world)


def test_objects_and_batches_are_pickled_with_their_worlds(space):
    world = space.busy()
    batch = space.Worlds(world, 3)
    batch[1].bodies[1].velocity = space.v(9, 0)
    other, body, other_batch = pickle.loads(pickle.dumps((world, world.bodies[3], batch)))
    assert body == other.bodies[3] != world.bodies[3]
    assert other_batch.state_hashes().tolist() == batch.state_hashes().tolist()
    other_batch.reset()
    assert set(other_batch.state_hashes().tolist()) == {world.state_hash()}


@pytest.mark.parametrize(
    "shape",
    [
        d2.Shape.ball(0.1),
        d2.Shape.segment((0, 0), (1, 2)),
        d2.Shape.polygon([(0, 0), (2, 0), (0, 3)]),
        d2.Shape.chain([(0, 0), (2, 0), (0, 3)], closed=True),
        d2.Shape.tiles((1, 2), [(0, -1), (3, 4)]),
        d3.Shape.capsule((0, 0, 0), (1, 2, 3), 0.3),
        d3.Shape.cone(1, 2),
        d3.Shape.hull(numpy.argwhere(numpy.ones((2, 2, 2)))),
        d3.Shape.mesh(numpy.eye(3), [(0, 1, 2)]),
        d3.Shape.height_field(numpy.eye(3), (1, 2), holes=[(1, 0)]),
    ],
    ids=lambda shape: shape.kind,
)
def test_a_shape_is_pickled(shape):
    assert pickle.loads(pickle.dumps(shape)) == shape
    assert repr(shape).startswith(f"Shape.{shape.kind}(")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scene_file_is_loaded_in_its_order(space, tmp_path, encoding):
    places = [space.v(3, 1), space.v(-2, 5)]
    bodies = [
        {"kind": "dynamic", "position": at, "colliders": [{"shape": {"ball": {"radius": 1}}}]}
        for at in places
    ]
    scene = {"version": 1, "dimensions": space.n, "time_step": 0.25, "bodies": bodies}
    (tmp_path / "scene.json").write_text(json.dumps(scene, indent=1), encoding, newline="\r\n")
    world = throng.load(tmp_path / "scene.json")
    assert (type(world), world.time_step) == (space.World, 0.25)
    assert world.positions().tolist() == [list(at) for at in places]


def test_both_kinds_of_file_are_written_and_loaded(space, tmp_path):
    world = space.busy()
    world.save(tmp_path / "scene.json")
    assert (tmp_path / "scene.json").read_text() == world.to_json()
    assert throng.load(str(tmp_path / "scene.json")).positions().tolist() == world.positions().tolist()
    (tmp_path / "saved").write_bytes(world.snapshot().to_bytes())
    assert hash_after(throng.load(tmp_path / "saved")) == hash_after(world)


def test_a_bad_file_is_explained(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing\.json"):
        throng.load(tmp_path / "missing.json")
    with pytest.raises(throng.FormatError, match="gravty"):
        d2.World.from_json('{"version": 1, "dimensions": 2, "gravty": [0, 1]}')
    with pytest.raises(throng.FormatError):
        d2.Snapshot.from_bytes(d2.World().snapshot().to_bytes()[:-1])


def test_a_picture_has_things_where_they_are(space):
    world = space.World()
    assert Image.open(io.BytesIO(world._repr_png_())).size == (640, 480)
    world.add_particles([space.v(5, 5)], 1, water=True)
    world.add_body(space.block(1e6, 1), kind="static", position=space.v(0, -6))
    picture = world.picture(size=(100, 100), corners=(space.v(-10, -10), space.v(10, 10)), yaw=0, pitch=0)
    red, _, blue = numpy.asarray(picture).transpose(2, 0, 1)
    assert numpy.argwhere(blue > 240).mean(axis=0) == pytest.approx((26, 73), abs=1)
    assert (red[70:76] > 60).any(axis=0).all()


def test_a_run_is_saved_as_a_gif(space, tmp_path):
    world = space.busy()
    twin = world.copy()
    throng.save_gif(world, tmp_path / "run.gif", 0.5, throng.Camera(size=(120, 90)))
    with Image.open(tmp_path / "run.gif") as film:
        assert (film.size, film.n_frames) == ((120, 90), 16)
    assert world.state_hash() == hash_after(twin, 30)


def test_a_pickle_keeps_a_chosen_number_of_threads(space):
    for count in [1, 3]:
        for original in [space.World(threads=count), space.Worlds(space.World(), 2, threads=count)]:
            assert pickle.loads(pickle.dumps(original)).threads == count


def test_a_world_whose_gravity_points_along_y_is_drawn_as_on_a_screen():
    def floor_is_below(down, **options):
        world = d2.World(gravity=(0, 900 * down))
        world.add_body(d2.Shape.cuboid((300, 10)), kind="static", position=(0, 200 * down))
        world.add_body(d2.Shape.cuboid((20, 20)))
        pixels = numpy.array(world.picture(**options), dtype=float)
        return pixels[240:].sum() > pixels[:240].sum()

    assert floor_is_below(1)
    assert floor_is_below(-1)
    assert not floor_is_below(1, y_down=False)
