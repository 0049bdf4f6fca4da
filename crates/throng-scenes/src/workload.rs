//! Moving boxes, for measuring pair finders.

use std::array;

use rand::RngExt;
use rand_pcg::Pcg32;
use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use crate::sampling::{self, blue_noise, rotated, uniform};

/// The furthest that a drifting box moves in a frame, along each axis.
const DRIFT: f32 = 0.05;

/// How fast the swirl turns, in radians per second.
pub(crate) const SWIRL_RATE: f32 = 0.1;

/// A set of boxes and how they move. The boxes are in no spatial order.
#[derive(Clone, Debug)]
pub struct Workload<const N: usize> {
    moving_boxes: Vec<MovingBox<N>>,
    motion: Motion<N>,
    scale: f32,
    speed: f32,
    size: f32,
    boxes: Vec<Aabb<N>>,
}

#[derive(Clone, Copy, Debug)]
struct MovingBox<const N: usize> {
    /// The centre of the box's cluster.
    origin: [f32; N],
    /// The centre of the box, relative to `origin`.
    position: [f32; N],
    /// The displacement in one frame.
    velocity: [f32; N],
    half_extents: [f32; N],
}

#[derive(Clone, Debug)]
enum Motion<const N: usize> {
    /// Boxes move in straight lines, and bounce back at this distance from their cluster's centre, on each
    /// axis.
    Drift { limit: f32 },
    /// Boxes turn about the origin, and have turned by this angle so far.
    Turn { angle: f32 },
    /// Each box drifts about one of these boxes. Its position is measured in multiples of that box's size.
    Wander { starts: Vec<Aabb<N>> },
}

impl<const N: usize> Workload<N> {
    /// Drifting boxes of half extent 0.25, one per unit of area or volume.
    pub fn gas(count: usize, seed: u64) -> Self {
        Self::drifting(count, count as f32, seed, |_, _, _| {})
    }

    /// A gas whose half extents follow a power law, from 0.04 to 60.
    pub fn mixed(count: usize, seed: u64) -> Self {
        Self::drifting(count, count as f32, seed, |_, moving_box, rng| {
            let half = lesser(0.08 / rng.random::<f32>().sqrt(), 40.0);
            moving_box.half_extents = array::from_fn(|_| half * rng.random_range(0.5..1.5));
        })
    }

    /// A gas in 16 clusters, which are scattered over a space 8,000 wide.
    pub fn clusters(count: usize, seed: u64) -> Self {
        let rng = &mut sampling::rng(!seed);
        let origins: [[f32; N]; 16] = array::from_fn(|_| uniform(rng, [4000.0; N]));
        Self::drifting(count, count as f32 / 16.0, seed, |_, moving_box, rng| {
            moving_box.origin = origins[rng.random_range(0..16)]
        })
    }

    /// A gas in which one box in a hundred moves.
    pub fn calm(count: usize, seed: u64) -> Self {
        Self::drifting(count, count as f32, seed, |index, moving_box, _| {
            if index % 100 != 0 {
                moving_box.velocity = [0.0; N];
            }
        })
    }

    /// The given boxes, each drifting up to twice its size from where it starts. For its size, a box moves as
    /// fast as one in a gas.
    pub fn wandering(starts: &[Aabb<N>], seed: u64) -> Self {
        let rng = &mut sampling::rng(seed);
        let moving_box = |_| MovingBox {
            velocity: uniform(rng, [2.0 * DRIFT; N]),
            ..MovingBox::still([0.0; N], [0.0; N])
        };
        Self::new(starts.iter().map(moving_box).collect(), Motion::Wander { starts: starts.to_vec() })
    }

    fn drifting(
        count: usize,
        volume: f32,
        seed: u64,
        adjust: impl Fn(usize, &mut MovingBox<N>, &mut Pcg32),
    ) -> Self {
        let rng = &mut sampling::rng(seed);
        let limit = sampling::side::<N>(volume) / 2.0;
        let moving_box = |index| {
            let position = uniform(rng, [limit; N]);
            let velocity = uniform(rng, [DRIFT; N]);
            let mut moving_box = MovingBox { origin: [0.0; N], position, velocity, half_extents: [0.25; N] };
            adjust(index, &mut moving_box, rng);
            moving_box
        };
        Self::new((0..count).map(moving_box).collect(), Motion::Drift { limit })
    }

    fn new(moving_boxes: Vec<MovingBox<N>>, motion: Motion<N>) -> Self {
        Self { moving_boxes, motion, scale: 1.0, speed: 1.0, size: 1.0, boxes: Vec::new() }.scaled(1.0, 1.0)
    }

    /// Multiplies every length by `scale`, and every speed by `speed`.
    #[must_use]
    pub fn scaled(mut self, scale: f32, speed: f32) -> Self {
        self.scale = scale;
        self.speed = speed;
        self.update_boxes();
        self
    }

    /// Multiplies the size of each box by `size`, without moving its centre.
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
            &mut Motion::Drift { limit } => self.drift(limit),
            Motion::Wander { .. } => self.drift(2.0),
        }
        self.update_boxes();
    }

    fn drift(&mut self, limit: f32) {
        for MovingBox { position, velocity, .. } in &mut self.moving_boxes {
            for axis in 0..N {
                position[axis] += velocity[axis] * self.speed;
                while position[axis].abs() > limit {
                    position[axis] = 2.0 * limit.copysign(position[axis]) - position[axis];
                    velocity[axis] = -velocity[axis];
                }
            }
        }
    }

    fn update_boxes(&mut self) {
        self.boxes.clear();
        let [cos, sin] = match &self.motion {
            Motion::Turn { angle } => rotated([1.0, 0.0], *angle),
            Motion::Drift { .. } => [1.0, 0.0],
            Motion::Wander { starts } => {
                let boxes = starts
                    .iter()
                    .zip(&self.moving_boxes)
                    .map(|(aabb, moving_box)| displaced(aabb, moving_box.position, self.size, self.scale));
                self.boxes.extend(boxes);
                return;
            }
        };
        self.boxes.extend(self.moving_boxes.iter().map(|moving_box| {
            let mut center: [f32; N] =
                array::from_fn(|axis| moving_box.origin[axis] + moving_box.position[axis]);
            (center[0], center[1]) = (cos * center[0] - sin * center[1], sin * center[0] + cos * center[1]);
            Aabb::around(
                center.map(|x| x * self.scale),
                moving_box.half_extents.map(|half| half * self.size * self.scale),
            )
        }));
    }
}

/// Moves `aabb` by `shift` times its own size, enlarges it by the factor `size`, and multiplies its
/// coordinates by `scale`. The result is always a valid box. With no shift and factors of 1 it is exactly
/// `aabb`.
fn displaced<const N: usize>(aabb: &Aabb<N>, shift: [f32; N], size: f32, scale: f32) -> Aabb<N> {
    let mut moved = *aabb;
    for axis in 0..N {
        let side = f64::from(aabb.max[axis]) - f64::from(aabb.min[axis]);
        let edge = |edge: f32, outward: f64| {
            let offset = side * (f64::from(shift[axis]) + outward * (f64::from(size) - 1.0));
            (((f64::from(edge) + offset) * f64::from(scale)) as f32).clamp(f32::MIN, f32::MAX)
        };
        moved.min[axis] = edge(aabb.min[axis], -0.5);
        moved.max[axis] = greater(edge(aabb.max[axis], 0.5), moved.min[axis]);
    }
    moved
}

impl<const N: usize> MovingBox<N> {
    fn still(position: [f32; N], half_extents: [f32; N]) -> Self {
        Self { origin: [0.0; N], position, velocity: [0.0; N], half_extents }
    }
}

impl Workload<2> {
    /// The boxes of evenly spaced circles of radius 1, all turning about the origin.
    pub fn swirl(count: usize, seed: u64) -> Self {
        let points = blue_noise(count, &mut sampling::rng(seed));
        Self::new(
            points.into_iter().map(|point| MovingBox::still(point, [1.0; 2])).collect(),
            Motion::Turn { angle: 0.0 },
        )
    }
}

impl Workload<3> {
    /// Pierre Terdiman's box-pruning test, in which nothing moves. 10,000 boxes have 11,811 pairs.
    pub fn pruning(count: usize) -> Self {
        Self::sliding_pruning(count, 0.0)
    }

    /// The box-pruning test with every box moving by `shift` along x in each frame, so that a finder cannot
    /// reuse its last pairs.
    pub fn sliding_pruning(count: usize, shift: f32) -> Self {
        let mut state: u32 = 42;
        let mut next = |mask: u32| {
            state = state.wrapping_mul(214_013).wrapping_add(2_531_011);
            (state >> 16 & mask) as f32
        };
        let moving_box = |_| MovingBox {
            velocity: [shift, 0.0, 0.0],
            ..MovingBox::still(array::from_fn(|_| next(4095) - 2048.0), array::from_fn(|_| next(127)))
        };
        Self::new((0..count).map(moving_box).collect(), Motion::Drift { limit: f32::INFINITY })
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
    /// The built-in workloads and their names.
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

    /// Looks up a built-in workload by its name.
    pub fn named(name: &str) -> Option<MakeWorkload> {
        Self::BUILT_IN.iter().find(|&&(known, _)| known == name).map(|&(_, make)| make)
    }

    /// Applies [`Workload::scaled`] and [`Workload::resized`].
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
        let starts =
            [Aabb { min: [0.1, -7.3], max: [0.7, 1e9] }, Aabb { min: [f32::MIN; 2], max: [f32::MAX; 2] }];
        let mut workload = Workload::wandering(&starts, 1);
        assert_eq!(workload.boxes(), starts);
        workload = workload.resized(3.0);
        (0..100).for_each(|_| workload.advance());
        let [small, giant] = workload.boxes() else { panic!("there are two") };
        assert!(small.min[0] != starts[0].min[0] && (small.max[0] - small.min[0] - 1.8).abs() < 1e-5);
        assert_eq!(giant.validate(), Ok(()));
    }

    /// On average, one other box has its centre in the unit square about a box's own, and so overlaps it.
    #[test]
    fn a_gas_keeps_about_one_pair_for_every_two_boxes() {
        for mut gas in [
            Workload::<2>::gas(10_000, 1),
            Workload::clusters(10_000, 1).scaled(10.0, 10.0),
            Workload::gas(10_000, 1).scaled(1.0, 1000.0),
        ] {
            let start = gas.boxes().to_vec();
            (0..300).for_each(|_| gas.advance());
            assert!(gas.boxes() != start && (4600..5300).contains(&pairs(&gas)), "{}", pairs(&gas));
        }
    }
}
