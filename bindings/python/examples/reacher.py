"""A Gymnasium vector environment: arms of two motorised links reach for goals, under gravity.

All the arms step in one call. Run this to watch a simple controller do it: `python examples/reacher.py`.
"""

import time
from typing import Any, TypeAlias

import gymnasium
import numpy
from gymnasium.spaces import Box
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray
from throng.d2 import Shape, World, Worlds

Array: TypeAlias = NDArray[Any]

LINK = 0.5
MAX_SPEED = 4.0
MAX_TORQUE = 30.0
EPISODE_STEPS = 100
STEPS_PER_ACTION = 2

# An action is the speed of each motor, as a share of the greatest.
ACTIONS = Box(-1.0, 1.0, (2,), numpy.float32)
# The cosines and sines of the joints' angles, their speeds, the hand's position, and its way to the goal.
OBSERVATIONS = Box(-50.0, 50.0, (10,), numpy.float32)


class Reachers(VectorEnv[Array, Array, Array]):
    """The reward is the hand's distance from its goal, negated."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, num_envs: int) -> None:
        self.num_envs = num_envs
        self.single_action_space, self.action_space = ACTIONS, batch_space(ACTIONS, num_envs)
        self.single_observation_space = OBSERVATIONS
        self.observation_space = batch_space(OBSERVATIONS, num_envs)

        world = World(gravity=(0, -9.81))
        last = world.add_body(kind="static")
        for index in range(2):
            link = world.add_body(Shape.capsule((0, 0), (LINK, 0), 0.03), position=(index * LINK, 0), mass=1)
            world.add_joint("revolute", last, link)
            last = link
        self.forearm = [last]
        self.worlds = Worlds(world, num_envs)
        self.goals = numpy.zeros((num_envs, 2))
        self.ages = numpy.zeros(num_envs, dtype=int)
        self.generators = [np_random()[0] for _ in range(num_envs)]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self.generators = [np_random(seed + index)[0] for index in range(self.num_envs)]
        self.restart(numpy.arange(self.num_envs))
        return self.observe(), {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        were_over = self.ages >= EPISODE_STEPS
        self.worlds.set_motors(speeds=MAX_SPEED * numpy.clip(actions, -1, 1), max_forces=MAX_TORQUE)
        self.worlds.step(steps=STEPS_PER_ACTION)
        self.ages += 1
        self.restart(numpy.flatnonzero(were_over))
        seen = self.observe()
        rewards = numpy.where(were_over, 0.0, -numpy.linalg.norm(seen[:, 8:], axis=1))
        return seen, rewards, numpy.zeros(self.num_envs, dtype=bool), self.ages >= EPISODE_STEPS, {}

    def restart(self, which: Array) -> None:
        self.worlds.reset(which)
        self.ages[which] = 0
        for index in which:
            reach, angle = self.generators[index].uniform((0.4 * LINK, -numpy.pi), (1.8 * LINK, numpy.pi))
            self.goals[index] = reach * numpy.cos(angle), reach * numpy.sin(angle)

    def observe(self) -> Array:
        angles, (x, y, turn) = self.worlds.joint_angles(), self.worlds.states(self.forearm)[:, 0, :3].T
        hands = numpy.stack([x + LINK * numpy.cos(turn), y + LINK * numpy.sin(turn)], axis=1)
        parts = [numpy.cos(angles), numpy.sin(angles), self.worlds.joint_speeds(), hands, self.goals - hands]
        return numpy.hstack(parts, dtype=numpy.float32)


class Reacher(gymnasium.Env[Array, Array]):
    """One arm, for tools that take no vector environment."""

    def __init__(self) -> None:
        self.action_space, self.observation_space = ACTIONS, OBSERVATIONS
        self.arms = Reachers(1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self.arms.generators = [self.np_random]
        return self.arms.reset()[0][0], {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        seen, rewards, _, are_over, _ = self.arms.step(action[None])
        return seen[0], float(rewards[0]), False, bool(are_over[0]), {}


gymnasium.register(
    "ThrongReacher-v0", entry_point=f"{__name__}:Reacher", vector_entry_point=f"{__name__}:Reachers"
)


def aim(seen: Array) -> Array:
    """Turns each joint towards its angle in the pose that reaches the goal, by the law of cosines."""
    goals = seen[:, 6:8] + seen[:, 8:]
    half_bend = numpy.arccos(numpy.linalg.norm(goals, axis=1) / (2 * LINK))
    wanted = numpy.stack([numpy.arctan2(goals[:, 1], goals[:, 0]) - half_bend, 2 * half_bend], axis=1)
    errors = (wanted - numpy.arctan2(seen[:, 2:4], seen[:, :2]) + numpy.pi) % (2 * numpy.pi) - numpy.pi
    actions: Array = numpy.clip(3 * errors, -1, 1)
    return actions


def main() -> None:
    arms = gymnasium.make_vec("ThrongReacher-v0", num_envs=4096)
    seen, _ = arms.reset(seed=0)
    start = time.perf_counter()
    for _ in range(EPISODE_STEPS):
        seen, rewards, *_ = arms.step(aim(seen))
    rate = EPISODE_STEPS * arms.num_envs / (time.perf_counter() - start)
    print(f"{rate:,.0f} actions a second. The mean distance left is {-1000 * rewards.mean():.2f} mm.")


if __name__ == "__main__":
    main()
