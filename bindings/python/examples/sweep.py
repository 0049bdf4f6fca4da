"""A parameter sweep over Ray's workers: how far does a column of discs spread, by friction and bounciness?

    python examples/sweep.py                  on a Ray instance of its own, on this machine
    python examples/sweep.py --address auto   on a cluster that is running, and has `throng` installed

It then runs the same trials here, and checks that every one has ended on the same bits.
"""

import argparse
import itertools
import os
import sys
from typing import NamedTuple

import numpy
from throng.d2 import Shape, World
from tqdm import tqdm


class Trial(NamedTuple):
    friction: float
    restitution: float


class Result(NamedTuple):
    spread: float
    state_hash: int


def trials() -> list[Trial]:
    return [Trial(*pair) for pair in itertools.product([0.1, 0.3, 0.6, 1.0], [0.0, 0.2, 0.4])]


def run(trial: Trial) -> Result:
    # Ray gives each task one core.
    world = World(gravity=(0, -9.81), threads=1)
    world.add_body(Shape.cuboid((500, 1)), kind="static", position=(0, -1), friction=trial.friction)
    places = [
        (0.21 * column + 0.05 * (row % 2), 0.1 + 0.21 * row) for row in range(40) for column in range(-5, 5)
    ]
    discs = world.add_bodies(
        Shape.ball(0.1),
        places,
        friction=trial.friction,
        restitution=trial.restitution,
        rolling_resistance=0.1,
    )
    world.step(steps=300)
    return Result(float(numpy.median(numpy.abs(world.positions(discs)[:, 0]))), world.state_hash())


def run_locally(trials: list[Trial]) -> list[Result]:
    return [run(trial) for trial in tqdm(trials, "Here")]


def run_on_ray(trials: list[Trial], address: str | None) -> list[Result]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address is None:
        # Without this, Ray replaces a loopback address by this machine's address in the network.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    # The workers cannot import this file, so its code is sent to them.
    ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
    if address is None:
        ray.init(address="local", _node_ip_address="127.0.0.1", include_dashboard=False)
    else:
        ray.init(address=address)
    try:
        task = ray.remote(run)
        tasks = waiting = [task.remote(trial) for trial in trials]
        for _ in tqdm(trials, "On Ray"):
            _, waiting = ray.wait(waiting)
        return [Result(*result) for result in ray.get(tasks)]
    finally:
        ray.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--address", help="the address of a Ray cluster")
    results = run_on_ray(trials(), parser.parse_args().address)
    for trial, result in zip(trials(), results, strict=True):
        print(f"{trial}: {result.spread:.2f} m, hash {result.state_hash:016x}")
    if results != run_locally(trials()):
        sys.exit("The workers' results differ from this machine's. Do all have the same version of Throng?")
    print("Every hash is that of a local run.")


if __name__ == "__main__":
    main()
