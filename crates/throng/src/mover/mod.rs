//! Moving a shape through the world as a walker moves: along walls, up slopes and steps, and down to the
//! ground. Characters use it, and so does the stateless query. `docs/character-solver.md` derives the method.
//!
//! | File | Job |
//! |---|---|
//! | `obstacles.rs` | gathering the convex pieces that are near, and casting against them |
//! | `planes.rs` | the nearest point that a few planes allow |
//! | `slide.rs` | moving towards a point, along whatever is in the way |
//! | `pushes.rs` | giving way to what moves, and getting out of overlaps |
//! | `walk.rs` | strides, steps, falls, and what counts as ground |
//!
//! Every position is a displacement from where the shape began, so the method is as precise far from the
//! world's origin as near it. Obstacles are where they end the step.

mod obstacles;
mod planes;
mod pushes;
mod slide;
mod walk;

use std::f64::consts::FRAC_1_SQRT_2;

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

pub(crate) use self::obstacles::{Firmness, Hit, Nearby};
use self::{obstacles::Obstacle, planes::Planes};
use crate::{
    geometry::{Convex, Geometry, Skin},
    math::{
        self,
        vector64::{Point, negate},
    },
    state::{Colliders, Gait},
};

/// The default step height, as a fraction of the shape's size. For a person that is 0.3 m.
const STEP_PER_SIZE: f64 = 0.75;

/// A slope may be this much beyond the limit, in the cosine, so that one which is built at the limit counts.
const SLOPE_ALLOWANCE: f64 = 1e-3;

/// Whatever the limit, nothing is ground whose normal rises by less than this.
const LEAST_RISE: f64 = 0.05;

/// The moving shape, and what is round it.
pub(crate) trait Scenery<'a, const N: usize, D: Geometry<N>> {
    /// How many convex solids the shape is made of.
    fn solid_count(&self) -> usize;
    /// One of those, measured from the shape's origin.
    fn solid(&self, index: usize) -> D::Hull<'a>;
    /// Adds at least the colliders that may stop one of those solids within `bounds`, which are in the world.
    fn find(&self, solid: usize, bounds: &Aabb<N>, found: &mut Vec<Nearby<N, D>>);
}

/// A [`Gait`] for a shape of some size.
#[derive(Clone, Copy)]
pub(crate) struct Limits<const N: usize> {
    /// A unit vector, or zero if nothing is up.
    pub up: Point<N>,
    /// The least upward part of the normal of ground.
    pub min_rise: f64,
    pub step_height: f64,
    pub skin: Skin,
}

impl<const N: usize> Limits<N> {
    pub fn new(gait: &Gait<N>, up: Option<Point<N>>, skin: Skin) -> Self {
        Self {
            up: up.unwrap_or([0.0; N]),
            min_rise: greater(f64::from(libm::cosf(gait.max_slope)) - SLOPE_ALLOWANCE, LEAST_RISE),
            step_height: gait.step_height.map_or(STEP_PER_SIZE * skin.size, f64::from),
            skin,
        }
    }

    pub fn is_ceiling(&self, normal: Point<N>) -> bool {
        math::dot(normal, self.up) <= -FRAC_1_SQRT_2
    }

    pub fn is_wall(&self, normal: Point<N>) -> bool {
        math::dot(normal, self.up) < self.min_rise && !self.is_ceiling(normal)
    }

    /// How far below the end of a `stride` the ground may be. Over a ridge, the stride goes on up one side
    /// while the ground goes down the other.
    pub fn snap_distance(&self, stride: f64) -> f64 {
        let tangent = (1.0 - self.min_rise * self.min_rise).sqrt() / self.min_rise;
        self.step_height + 2.0 * lesser(tangent, 4.0) * stride + 4.0 * self.skin.tolerance
    }
}

/// The ground on which a move begins.
#[derive(Clone, Copy)]
pub(crate) struct Foothold<const N: usize> {
    pub point: Point<N>,
    pub normal: Point<N>,
}

#[derive(Clone, Copy)]
pub(crate) enum Stance<const N: usize> {
    /// It keeps to the ground, and only the level part of its translation counts.
    Standing(Foothold<N>),
    /// It stands if there is ground right below it, and is in the air otherwise.
    Unknown,
    Airborne,
    /// It slides alike in all directions.
    Weightless,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<const N: usize> {
    pub stance: Stance<N>,
    /// How far the ground carries the shape.
    pub carry: Point<N>,
    /// How far it moves by itself.
    pub translation: Point<N>,
    /// No [dynamic](Firmness::Dynamic) obstacle pushes the shape farther than this.
    pub yielded: Point<N>,
    /// Whether it drops through the one-way solids that it stands on.
    pub drops: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Outcome<const N: usize> {
    pub translation: Point<N>,
    /// The part of that which only took the shape out of overlaps.
    pub recovery: Point<N>,
    /// Its normal is that of the surface, even where a round foot stands on an edge.
    pub ground: Option<Hit<N>>,
    /// Whether something that nothing holds back pressed the shape against something else.
    pub is_squeezed: bool,
}

/// The lists that one move reuses from another.
#[derive(Default)]
pub(crate) struct MoverBuffers<const N: usize, D: Geometry<N>> {
    nearby: Vec<Nearby<N, D>>,
    obstacles: Vec<Obstacle<N>>,
    planes: Planes<N>,
    /// What the shape met on its way, in order and with repeats.
    pub hits: Vec<Hit<N>>,
    /// How many obstacles have been measured exactly.
    pub tests: usize,
}

impl<const N: usize, D: Geometry<N>> MoverBuffers<N, D> {
    /// Makes room for all but a move in unusual clutter, so that a warm step seldom allocates.
    pub fn reserve(&mut self) {
        self.nearby.reserve(64_usize.saturating_sub(self.nearby.len()));
        self.obstacles.reserve(512_usize.saturating_sub(self.obstacles.len()));
        self.hits.reserve(128_usize.saturating_sub(self.hits.len()));
    }
}

pub(crate) struct Mover<'a, 'b, const N: usize, D: Geometry<N>, S> {
    colliders: &'a Colliders<N, D>,
    scenery: &'b S,
    buffers: &'b mut MoverBuffers<N, D>,
    limits: Limits<N>,
    /// Where the shape begins, in the world.
    origin: Point<N>,
    /// The shape's first solid, which for most is the only one.
    first: D::Hull<'a>,
    /// The corners of the box of positions for which the obstacles have been gathered.
    covered: [Point<N>; 2],
    /// Whether a cast has started inside something.
    has_overlap: bool,
    is_squeezed: bool,
}

impl<'a, 'b, const N: usize, D: Geometry<N>, S: Scenery<'a, N, D>> Mover<'a, 'b, N, D, S> {
    /// The `scenery` must have a solid.
    pub fn new(
        colliders: &'a Colliders<N, D>,
        scenery: &'b S,
        buffers: &'b mut MoverBuffers<N, D>,
        limits: Limits<N>,
        origin: Point<N>,
    ) -> Self {
        Self {
            colliders,
            scenery,
            buffers,
            limits,
            origin,
            first: scenery.solid(0),
            covered: [[f64::INFINITY; N], [f64::NEG_INFINITY; N]],
            has_overlap: false,
            is_squeezed: false,
        }
    }

    /// Overlaps are rare and the casts come upon them anyway, so they are looked for only in a second
    /// attempt.
    pub fn run(mut self, request: &Request<N>) -> Outcome<N> {
        self.cover_request(request);
        let outcome = self.attempt(request, false);
        if self.has_overlap { self.attempt(request, true) } else { outcome }
    }

    fn attempt(&mut self, request: &Request<N>, recovers: bool) -> Outcome<N> {
        self.buffers.hits.clear();
        self.is_squeezed = false;
        let pushed = self.give_way(request);
        let start = if recovers { self.recover(pushed, request.yielded) } else { pushed };
        let (translation, ground) = self.travel(start, request);
        Outcome { translation, recovery: math::sub(start, pushed), ground, is_squeezed: self.is_squeezed }
    }

    #[inline]
    fn solid(&self, index: u32) -> D::Hull<'a> {
        if index == 0 { self.first } else { self.scenery.solid(index as usize) }
    }

    /// How far the shape reaches from its origin against a unit `direction`.
    fn reach_against(&self, direction: Point<N>) -> f64 {
        let solids = (0..self.scenery.solid_count() as u32).map(|index| self.solid(index));
        solids.map(|hull| hull.core_support(negate(direction)) + hull.radius()).fold(f64::MIN, greater)
    }
}
