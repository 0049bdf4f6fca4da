"""Times a step and reading every position, and prints the tables of docs/performance.md.

It needs Linux, cargo and the dependency group `rivals`. Box2D 3 allows only 128 worlds, so it is
left out of the small ones.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import contenders
from contenders import Contender

TURNS = 15
FRAMES = 10

Turn = Callable[[int], object]


def in_python(frame: Contender) -> Turn:
    def turn(frames: int) -> None:
        for _ in range(frames):
            frame()

    return turn


def in_rust(worker: subprocess.Popen[str]) -> Turn:
    def turn(frames: int) -> None:
        assert worker.stdin is not None
        assert worker.stdout is not None
        print(frames, file=worker.stdin, flush=True)
        if not worker.stdout.readline():
            raise RuntimeError("the Rust side has stopped")

    return turn


def race(title: str, turns: dict[str, Turn]) -> None:
    """The contenders take turns. The first frame of each turn fills the caches again, and does not count."""
    seconds = dict.fromkeys(turns, 0.0)
    for _ in range(TURNS):
        for name, turn in turns.items():
            turn(1)
            start = time.perf_counter()
            turn(FRAMES)
            seconds[name] += time.perf_counter() - start
    ours = next(iter(seconds.values()))
    print(f"\n| {title} | ms | Times the first |\n|---|---|---|")
    for name, total in seconds.items():
        print(f"| {name} | {1000 * total / (TURNS * FRAMES):.3g} | {total / ours:.2f} |")


def main() -> None:
    manifest = Path(__file__).parents[1] / "Cargo.toml"
    # Cores can differ in speed, so the Rust side gets the same one.
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    with tempfile.TemporaryDirectory() as folder:
        world, scene = contenders.throng_balls(), Path(folder, "balls.json")
        world.save(scene)
        command = [
            "cargo",
            "run",
            "-q",
            "--release",
            "--manifest-path",
            str(manifest),
            "--example",
            "in_rust",
            str(scene),
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
            balls = {
                "Throng": in_python(contenders.of_throng(world)),
                "Throng, from Rust": in_rust(worker),
                "pymunk, with its batch API": in_python(contenders.pymunk_balls()),
                "pyb2d3 (Box2D 3)": in_python(contenders.pyb2d3_balls()),
                "Box2D (Box2D 2)": in_python(contenders.box2d_balls()),
            }
            race("10,000 colliding balls", balls)
    os.sched_setaffinity(0, cores)
    pendulums = {
        "Throng, on all cores": contenders.of_throng(contenders.throng_pendulums(None)),
        "Throng, on one": contenders.of_throng(contenders.throng_pendulums(1)),
        "a loop over pymunk": contenders.looped(contenders.pymunk_pendulum),
        "a loop over Box2D": contenders.looped(contenders.box2d_pendulum),
    }
    race("4,096 triple pendulums", {name: in_python(frame) for name, frame in pendulums.items()})


if __name__ == "__main__":
    main()
