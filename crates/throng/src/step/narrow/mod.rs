//! The narrow phase of solids: from pairs of colliders to what the solver needs, eight pairs at a time,
//! in batches by kind of shape. Each dimension brings its geometry.

mod forecast;
mod link;
mod mover;
mod orbit;
mod queue;
mod record;
mod sides;

use std::array;

use throng_exec::Simd;

use self::queue::Queue;
pub(crate) use self::{
    forecast::{Forecast, Gauge},
    link::{Link, Links, Mode, Side},
    mover::{Mover, MoverLanes},
    queue::PairPack,
    sides::Eight,
};
use crate::{
    dimension::Dimension,
    state::{Bodies, Colliders, Contact, Probe, overlaps},
    tolerances::Tolerances,
};

/// No dimension has more kinds of pair.
const KINDS: usize = 6;

/// The gap of a point that is not there.
pub(crate) const ABSENT: f32 = f32::INFINITY;

/// What the solver reads of a contact, and how that is found.
pub(crate) trait Manifold<const N: usize, D: Dimension<N>>: Copy + Default + Send + Sync {
    /// The kind of a pair of [forms](Dimension::form), and whether its kernel takes them the other way round.
    fn kind_of(forms: [usize; 2]) -> (usize, bool);
    /// Records those of some pairs of one kind that may touch during the step.
    fn find(simd: Simd, kind: usize, scene: &Scene<'_, N, D>, pairs: &[PairPack], run: &mut Run<'_, N, D>);

    /// From the first of its link's sides to the second.
    fn normal(&self) -> [f32; N];
    /// At the deepest point.
    fn gap(&self) -> f32;
    fn friction(&self) -> f32;
    /// Visits each of its points. Its link says whether it has more than one.
    fn spots(&self, has_many: bool, visit: impl FnMut(Spot<N>));
}

/// One point of a manifold.
pub(crate) struct Spot<const N: usize> {
    /// From each side's centre of mass.
    pub arms: [[f32; N]; 2],
    pub gap: f32,
}

pub(crate) struct Scene<'a, const N: usize, D: Dimension<N>> {
    pub bodies: &'a Bodies<N, D>,
    pub colliders: &'a Colliders<N, D>,
    /// For each moving row, and then one for all that rest.
    pub movers: &'a [Mover<N>],
    pub tolerances: Tolerances,
    pub dt: f32,
}

/// A run of contacts, and what is to be made of each.
pub(crate) struct Run<'a, const N: usize, D: Dimension<N>> {
    pub contacts: &'a mut [Contact<N, D>],
    pub manifolds: &'a mut [D::Manifold],
    pub links: &'a mut [Link],
}

/// One thread's queues.
#[derive(Default)]
pub(super) struct Queues([Queue; KINDS]);

impl Queues {
    /// Finds the manifold of each contact that may touch during the step.
    pub fn collide<const N: usize, D: Dimension<N>>(
        &mut self,
        simd: Simd,
        scene: &Scene<'_, N, D>,
        run: &mut Run<'_, N, D>,
    ) {
        let kinds: [[(usize, bool); 4]; 4] =
            array::from_fn(|first| array::from_fn(|second| D::Manifold::kind_of([first, second])));
        let (row_of, probes): (_, &[Probe<N>]) = (scene.colliders.pool.rows(), &scene.colliders.probes);
        run.links.fill(Link::APART);
        for first in (0..run.contacts.len()).step_by(Queue::CAPACITY) {
            for (index, contact) in (first..).zip(&run.contacts[first..]).take(Queue::CAPACITY) {
                let [a, b]: [u32; 2] = overlaps::slots(contact.key).map(&row_of);
                let (kind, swapped): (usize, bool) =
                    kinds[probes[a as usize].form()][probes[b as usize].form()];
                self.0[kind].push(index, contact, [a, b], swapped);
            }
            for (kind, queue) in self.0.iter_mut().enumerate().filter(|(_, queue)| !queue.is_empty()) {
                D::Manifold::find(simd, kind, scene, queue.drain(), run);
            }
        }
    }
}
