//! Moving boxes, for measuring pair finders.

use std::array;

use rand::RngExt;
use rand_pcg::Pcg32;
use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use crate::scatter::{self, blue_noise, turned, uniform};

/// How far a drifting box moves a frame on each axis, at most.
const DRIFT: f32 = 0.05;

/// How fast the swirl turns, in radians a second.
pub(crate) const SWIRL_RATE: f32 = 0.1;

/// A set of boxes and how they move. A box's index says nothing of its place.
#[derive(Clone, Debug)]
pub struct Workload<const N: usize> {
    movers: Vec<Mover<N>>,
    motion: Motion<N>,
    scale: f32,
    speed: f32,
    size: f32,
    boxes: Vec<Aabb<N>>,
}

#[derive(Clone, Copy, Debug)]
struct Mover<const N: usize> {
    /// The middle of the box's clump.
    home: [f32; N],
    /// From `home`.
    position: [f32; N],
    /// A frame.
    velocity: [f32; N],
    half_extents: [f32; N],
}

#[derive(Clone, Debug)]
enum Motion<const N: usize> {
    /// Straight on, reflecting at this distance from home.
    Drift { reach: f32 },
    /// About the origin, by this angle so far.
    Turn { angle: f32 },
    /// A drift about each of these boxes, with positions counted in its own sizes.
    Wander { places: Vec<Aabb<N>> },
}

impl<const N: usize> Workload<N> {
    /// Boxes of half-extent 0.25, one to a unit of area or volume, all drifting.
    pub fn gas(count: usize, seed: u64) -> Self {
        Self::drifting(count, count as f32, seed, |_, _, _| {})
    }

    /// A gas whose half-extents follow a power law, from 0.04 to 60.
    pub fn mixed(count: usize, seed: u64) -> Self {
        Self::drifting(count, count as f32, seed, |_, mover, rng| {
            let half: f32 = lesser(0.08 / rng.random::<f32>().sqrt(), 40.0);
            mover.half_extents = array::from_fn(|_| half * rng.random_range(0.5..1.5));
        })
    }

    /// A gas in 16 clumps, scattered over a space 8,000 wide.
    pub fn clusters(count: usize, seed: u64) -> Self {
        let rng: &mut Pcg32 = &mut scatter::rng(!seed);
        let homes: [[f32; N]; 16] = array::from_fn(|_| uniform(rng, [4000.0; N]));
        Self::drifting(count, count as f32 / 16.0, seed, |_, mover, rng| {
            mover.home = homes[rng.random_range(0..16)]
        })
    }

    /// A gas in which one box in a hundred moves.
    pub fn calm(count: usize, seed: u64) -> Self {
        Self::drifting(count, count as f32, seed, |index, mover, _| {
            if index % 100 != 0 {
                mover.velocity = [0.0; N];
            }
        })
    }

    /// Given boxes, each drifting about its place as fast for its size as those of a gas, by up to two sizes.
    pub fn wandering(places: &[Aabb<N>], seed: u64) -> Self {
        let rng: &mut Pcg32 = &mut scatter::rng(seed);
        let mover =
            |_| Mover { velocity: uniform(rng, [2.0 * DRIFT; N]), ..Mover::still([0.0; N], [0.0; N]) };
        Self::new(places.iter().map(mover).collect(), Motion::Wander { places: places.to_vec() })
    }

    fn drifting(
        count: usize,
        volume: f32,
        seed: u64,
        adjust: impl Fn(usize, &mut Mover<N>, &mut Pcg32),
    ) -> Self {
        let rng: &mut Pcg32 = &mut scatter::rng(seed);
        let reach: f32 = scatter::side::<N>(volume) / 2.0;
        let mover = |index: usize| -> Mover<N> {
            let (position, velocity) = (uniform(rng, [reach; N]), uniform(rng, [DRIFT; N]));
            let mut mover = Mover { home: [0.0; N], position, velocity, half_extents: [0.25; N] };
            adjust(index, &mut mover, rng);
            mover
        };
        Self::new((0..count).map(mover).collect(), Motion::Drift { reach })
    }

    fn new(movers: Vec<Mover<N>>, motion: Motion<N>) -> Self {
        Self { movers, motion, scale: 1.0, speed: 1.0, size: 1.0, boxes: Vec::new() }.scaled(1.0, 1.0)
    }

    /// The same workload with every length times `scale`, and moving `speed` times as fast.
    #[must_use]
    pub fn scaled(mut self, scale: f32, speed: f32) -> Self {
        (self.scale, self.speed) = (scale, speed);
        self.update_boxes();
        self
    }

    /// The same workload with each box `size` times as large, and in the same place.
    #[must_use]
    pub fn resized(mut self, size: f32) -> Self {
        self.size = size;
        self.update_boxes();
        self
    }

    /// The boxes of the current frame.
    pub fn boxes(&self) -> &[Aabb<N>] {
        &self.boxes
    }

    /// Moves on by one frame, a sixtieth of a second.
    pub fn advance(&mut self) {
        match &mut self.motion {
            Motion::Turn { angle } => *angle += self.speed * SWIRL_RATE / 60.0,
            &mut Motion::Drift { reach } => self.drift(reach),
            Motion::Wander { .. } => self.drift(2.0),
        }
        self.update_boxes();
    }

    fn drift(&mut self, reach: f32) {
        for Mover { position, velocity, .. } in &mut self.movers {
            for axis in 0..N {
                position[axis] += velocity[axis] * self.speed;
                while position[axis].abs() > reach {
                    position[axis] = 2.0 * reach.copysign(position[axis]) - position[axis];
                    velocity[axis] = -velocity[axis];
                }
            }
        }
    }

    fn update_boxes(&mut self) {
        self.boxes.clear();
        let [cos, sin]: [f32; 2] = match &self.motion {
            Motion::Turn { angle } => turned([1.0, 0.0], *angle),
            Motion::Drift { .. } => [1.0, 0.0],
            Motion::Wander { places } => {
                let wandered = |(place, mover): (&Aabb<N>, &Mover<N>)| {
                    displaced(place, mover.position, self.size, self.scale)
                };
                return self.boxes.extend(places.iter().zip(&self.movers).map(wandered));
            }
        };
        self.boxes.extend(self.movers.iter().map(|mover| {
            let mut center: [f32; N] = array::from_fn(|axis| mover.home[axis] + mover.position[axis]);
            (center[0], center[1]) = (cos * center[0] - sin * center[1], sin * center[0] + cos * center[1]);
            Aabb::around(
                center.map(|x| x * self.scale),
                mover.half_extents.map(|half| half * self.size * self.scale),
            )
        }));
    }
}

/// `place` moved by `shift` of its own sizes, and grown. It stays valid, and unchanged if nothing is asked.
fn displaced<const N: usize>(place: &Aabb<N>, shift: [f32; N], size: f32, scale: f32) -> Aabb<N> {
    let mut moved: Aabb<N> = *place;
    for axis in 0..N {
        let side: f64 = f64::from(place.max[axis]) - f64::from(place.min[axis]);
        let edge = |edge: f32, outward: f64| -> f32 {
            let offset: f64 = side * (f64::from(shift[axis]) + outward * (f64::from(size) - 1.0));
            (((f64::from(edge) + offset) * f64::from(scale)) as f32).clamp(f32::MIN, f32::MAX)
        };
        moved.min[axis] = edge(place.min[axis], -0.5);
        moved.max[axis] = greater(edge(place.max[axis], 0.5), moved.min[axis]);
    }
    moved
}

impl<const N: usize> Mover<N> {
    fn still(position: [f32; N], half_extents: [f32; N]) -> Self {
        Self { home: [0.0; N], position, velocity: [0.0; N], half_extents }
    }
}

impl Workload<2> {
    /// The boxes of circles of radius 1 on blue noise, all turning about the centre.
    pub fn swirl(count: usize, seed: u64) -> Self {
        let points: Vec<[f32; 2]> = blue_noise(count, &mut scatter::rng(seed));
        Self::new(
            points.into_iter().map(|point| Mover::still(point, [1.0; 2])).collect(),
            Motion::Turn { angle: 0.0 },
        )
    }
}

impl Workload<3> {
    /// Pierre Terdiman's box-pruning test, which stands still. 10,000 boxes have 11,811 pairs.
    pub fn pruning(count: usize) -> Self {
        Self::sliding_pruning(count, 0.0)
    }

    /// The same with every box moving by `shift` along x in each frame, so that no pair can be kept.
    pub fn sliding_pruning(count: usize, shift: f32) -> Self {
        let mut state: u32 = 42;
        let mut next = |mask: u32| -> f32 {
            state = state.wrapping_mul(214_013).wrapping_add(2_531_011);
            (state >> 16 & mask) as f32
        };
        let mover = |_| Mover {
            velocity: [shift, 0.0, 0.0],
            ..Mover::still(array::from_fn(|_| next(4095) - 2048.0), array::from_fn(|_| next(127)))
        };
        Self::new((0..count).map(mover).collect(), Motion::Drift { reach: f32::INFINITY })
    }
}

/// A workload of either dimension.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names are the dimensions")]
pub enum AnyWorkload {
    D2(Workload<2>),
    D3(Workload<3>),
}

/// Makes a workload from a count and a seed.
pub type MakeWorkload = fn(usize, u64) -> AnyWorkload;

impl AnyWorkload {
    /// The built-in ones, by name.
    pub const BUILT_IN: &[(&str, MakeWorkload)] = &[
        ("swirl", |count, seed| Self::D2(Workload::swirl(count, seed))),
        ("gas", |count, seed| Self::D2(Workload::gas(count, seed))),
        ("mixed", |count, seed| Self::D2(Workload::mixed(count, seed))),
        ("clusters", |count, seed| Self::D2(Workload::clusters(count, seed))),
        ("calm", |count, seed| Self::D2(Workload::calm(count, seed))),
        ("gas-3d", |count, seed| Self::D3(Workload::gas(count, seed))),
        ("pruning", |count, _| Self::D3(Workload::pruning(count))),
        ("pruning-sliding", |count, _| Self::D3(Workload::sliding_pruning(count, 1.0))),
    ];

    /// What makes the built-in one of that name.
    pub fn named(name: &str) -> Option<MakeWorkload> {
        Self::BUILT_IN.iter().find(|known| known.0 == name).map(|known| known.1)
    }

    /// [`Workload::scaled`] and [`Workload::resized`].
    #[must_use]
    pub fn adjusted(self, scale: f32, speed: f32, size: f32) -> Self {
        match self {
            Self::D2(workload) => Self::D2(workload.scaled(scale, speed).resized(size)),
            Self::D3(workload) => Self::D3(workload.scaled(scale, speed).resized(size)),
        }
    }
}

#[cfg(test)]
mod tests {
    use throng_pairs::PairFinder;

    use super::*;

    fn pairs<const N: usize>(workload: &Workload<N>) -> usize {
        PairFinder::new().find(workload.boxes()).unwrap().len()
    }

    #[test]
    fn pruning_has_the_published_pair_count() {
        assert_eq!(pairs(&Workload::pruning(10_000)), 11_811);
    }

    #[test]
    fn given_boxes_start_as_they_are_and_stay_valid() {
        let places =
            [Aabb { min: [0.1, -7.3], max: [0.7, 1e9] }, Aabb { min: [f32::MIN; 2], max: [f32::MAX; 2] }];
        let mut workload: Workload<2> = Workload::wandering(&places, 1);
        assert_eq!(workload.boxes(), places);
        workload = workload.resized(3.0);
        (0..100).for_each(|_| workload.advance());
        let [small, giant] = workload.boxes() else { panic!("there are two") };
        assert!(small.min[0] != places[0].min[0] && (small.max[0] - small.min[0] - 1.8).abs() < 1e-5);
        assert_eq!(giant.validate(), Ok(()));
    }

    /// A box meets those whose centres lie in a unit square about its own: one on average.
    #[test]
    fn a_gas_keeps_half_a_pair_a_box() {
        for mut gas in [
            Workload::<2>::gas(10_000, 1),
            Workload::clusters(10_000, 1).scaled(10.0, 10.0),
            Workload::gas(10_000, 1).scaled(1.0, 1000.0),
        ] {
            let start: Vec<Aabb<2>> = gas.boxes().to_vec();
            (0..300).for_each(|_| gas.advance());
            assert!(gas.boxes() != start && (4600..5300).contains(&pairs(&gas)), "{}", pairs(&gas));
        }
    }
}
