//! The narrow phase of solids: from pairs of colliders to what the solver needs, eight pairs at a time,
//! in batches by kind of shape. Each dimension brings its geometry.

mod forecast;
mod record;
mod sides;

use throng_exec::Simd;

pub(crate) use self::{
    forecast::{Forecast, Gauge},
    sides::Eight,
};
use super::solids::{Link, Mover};
use crate::{
    dimension::Dimension,
    state::{Colliders, Contact, overlaps},
    tolerances::Tolerances,
};

const BATCH: usize = 256;

/// No dimension has more kinds of pair.
const KINDS: usize = 6;

/// The gap of a point that is not there.
pub(crate) const ABSENT: f32 = f32::INFINITY;

/// What the solver reads of a contact, and how that is found.
pub(crate) trait Manifold<const N: usize, D: Dimension<N>>: Copy + Default + Send + Sync {
    /// The kind of a pair of rows, and whether its kernel takes them the other way round.
    fn kind_of(colliders: &Colliders<N, D>, rows: [usize; 2]) -> (usize, bool);
    /// Records those of some pairs of one kind that may touch during the step.
    fn find(simd: Simd, kind: usize, scene: &Scene<'_, N, D>, pairs: &[Pair], run: &mut Run<'_, N, D>);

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
    pub colliders: &'a Colliders<N, D>,
    /// For each moving row, and then one for all that rest.
    pub movers: &'a [Mover<N, D>],
    pub tolerances: Tolerances,
    pub dt: f32,
}

impl<const N: usize, D: Dimension<N>> Scene<'_, N, D> {
    #[inline(always)]
    fn mover(&self, row: u32) -> &Mover<N, D> {
        &self.movers[(row as usize).min(self.movers.len() - 1)]
    }
}

/// A run of contacts, and what is to be made of each.
pub(crate) struct Run<'a, const N: usize, D: Dimension<N>> {
    pub contacts: &'a mut [Contact<N, D>],
    pub manifolds: &'a mut [D::Manifold],
    pub links: &'a mut [Link],
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Pair {
    /// In the run.
    index: u32,
    /// In the kernel's order.
    rows: [u32; 2],
    swapped: bool,
}

/// Finds the manifold of each contact that may touch during the step.
pub(super) fn collide<const N: usize, D: Dimension<N>>(
    simd: Simd,
    scene: &Scene<'_, N, D>,
    run: &mut Run<'_, N, D>,
) {
    let mut queues: [[Pair; BATCH]; KINDS] = [[Pair::default(); BATCH]; KINDS];
    run.links.fill(Link::APART);
    for first in (0..run.contacts.len()).step_by(BATCH) {
        let mut lens: [usize; KINDS] = [0; KINDS];
        for (index, contact) in run.contacts.iter().enumerate().skip(first).take(BATCH) {
            let [a, b]: [usize; 2] = overlaps::slots(contact.key).map(|slot| scene.colliders.pool.row(slot));
            let (kind, swapped): (usize, bool) = D::Manifold::kind_of(scene.colliders, [a, b]);
            let rows: [u32; 2] = if swapped { [b as u32, a as u32] } else { [a as u32, b as u32] };
            queues[kind][lens[kind] % BATCH] = Pair { index: index as u32, rows, swapped };
            lens[kind] += 1;
        }
        for kind in (0..KINDS).filter(|&kind| lens[kind] > 0) {
            D::Manifold::find(simd, kind, scene, &queues[kind][..lens[kind]], run);
        }
    }
}
