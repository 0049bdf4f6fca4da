"""Each test that takes `space` runs in both dimensions."""

import pytest
import throng


class Space:
    """A dimension's module, and vectors for it."""

    def __init__(self, module, dimensions):
        self.module, self.n = module, dimensions
        self.Shape, self.World, self.Worlds = module.Shape, module.World, module.Worlds

    def v(self, x, y):
        return (x, y, 0.0)[: self.n]

    def about_z(self, amount):
        return amount if self.n == 2 else (0.0, 0.0, amount)

    def block(self, half_width, half_height):
        return self.Shape.cuboid((half_width, half_height, half_width)[: self.n])

    def floored(self):
        """A world with gravity, and a floor whose top is at zero."""
        world = self.World(gravity=self.v(0, -10))
        world.add_body(self.block(100, 0.5), kind="static", position=self.v(0, -0.5))
        return world

    def busy(self):
        """A heap, a pendulum, a character, a trigger and sand, a second into their run."""
        world = self.floored()
        world.add_bodies(self.Shape.ball(0.5), [self.v(0.1 * (i % 3), 1 + 1.1 * i) for i in range(20)])
        bob = world.add_body(self.block(0.5, 0.2), position=self.v(9, 5))
        world.add_joint("revolute", world.add_body(kind="static"), bob, anchor=self.v(7, 5))
        world.add_body(self.Shape.ball(0.4), kind="character", position=self.v(-5, 0.4), walk=self.v(1, 0))
        world.add_body(self.Shape.ball(2), kind="kinematic", trigger=True)
        world.add_particles([self.v(20 + 0.01 * i, 1 + 0.3 * i) for i in range(20)], 0.1)
        world.step(steps=60)
        return world


@pytest.fixture(params=[2, 3], ids=["2d", "3d"])
def space(request):
    return Space({2: throng.d2, 3: throng.d3}[request.param], request.param)
