"""The examples, whose packages are optional extras."""

import warnings

import numpy
import pytest

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env  # noqa: E402
from reacher import EPISODE_STEPS, Reacher, Reachers, aim  # noqa: E402
from sweep import run_locally, run_on_ray, trials  # noqa: E402


def test_the_environment_passes_gymnasiums_checks():
    check_env(gymnasium.make("ThrongReacher-v0").unwrapped)


def test_the_vector_environment_is_gymnasiums_own_over_single_ones():
    ours = gymnasium.make_vec("ThrongReacher-v0", num_envs=5)
    assert isinstance(ours, Reachers)
    theirs = gymnasium.vector.SyncVectorEnv([Reacher] * 5)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    seen, _ = ours.reset(seed=3)
    assert (seen == theirs.reset(seed=3)[0]).all()
    ours.action_space.seed(0)
    for _ in range(2 * EPISODE_STEPS + 5):
        actions = ours.action_space.sample()
        results = ours.step(actions)
        assert results[0] in ours.observation_space
        for own, expected in zip(results[:4], theirs.step(actions)[:4], strict=True):
            numpy.testing.assert_array_equal(own, expected)


def test_the_arms_can_reach_their_goals():
    arms = Reachers(64)
    seen, _ = arms.reset(seed=0)
    for _ in range(EPISODE_STEPS - 1):
        seen, rewards, *_ = arms.step(aim(seen))
    assert numpy.median(rewards) > -0.02


def test_ray_gets_the_hashes_of_a_local_run():
    pytest.importorskip("ray")
    with warnings.catch_warnings():
        # Ray leaves files and processes for the collector.
        warnings.simplefilter("ignore")
        results = run_on_ray(trials()[:4], address=None)
    assert results == run_locally(trials()[:4])
    assert len({result.state_hash for result in results}) == 4
