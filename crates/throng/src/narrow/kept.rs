//! Keeping the manifolds of faces at rest, after Erin Catto's contact recycling in Box2D.
//!
//! Soft contacts let a tower bend. If the anchors of its contacts followed its boxes, its weight would bend
//! it further, and a tower of over 20 boxes would buckle where a rigid one stands. So two faces that lie flat
//! on each other keep the anchors with which they came to rest, until they slip, lift or turn too far.
//!
//! The normal and the separations are always this step's, so that a slope that tilts is felt at once.

use std::array;

use throng_exec::{Scratch, Workers};

use super::{Constraint, ConstraintKind, Manifold, ManifoldKernels, Manifolds, NarrowOutput};
use crate::{
    base::{Floats, Tolerances},
    math,
    state::{Contact, ContactKey, KeptManifold, KeptManifolds},
};

/// A manifold is kept until its normal has turned by this many radians, or its anchors have moved by this
/// fraction of the slop more than that turn explains.
const MAX_ANGLE: f32 = 0.02;
const MAX_SLIP: f32 = 0.5;

/// In 2D, only a column can buckle: bodies whose centres are out of line by less than this slope.
const MAX_COLUMN_SLOPE: f32 = 0.25;

const CONTACTS_PER_JOB: usize = 512;

/// Gives each of a job's manifolds the anchors that have been kept for it, if those still fit.
pub(super) fn restore_anchors<const N: usize, D: ManifoldKernels<N>>(
    kept: &[KeptManifold<N>],
    tolerances: &Tolerances,
    NarrowOutput { contacts, manifolds, constraints, .. }: &mut NarrowOutput<'_, N, D>,
) {
    let mut index = 0;
    for kept in &kept[kept.partition_point(|kept| kept.key < contacts[0].key)..] {
        let Some(skipped) = contacts[index..].iter().position(|contact| contact.key >= kept.key) else {
            break;
        };
        index += skipped;
        let constraint = &mut constraints[index];
        if contacts[index].key == kept.key
            && is_resting_link(constraint)
            && restore(kept, &mut manifolds[index], tolerances.for_size(constraint.size()).slop)
        {
            constraint.set_kept();
        }
    }
}

/// Restores the anchors if they still fit, and returns whether they did.
#[inline(always)]
fn restore<const N: usize>(kept: &KeptManifold<N>, manifold: &mut impl Manifold<N>, slop: f32) -> bool {
    let Some(anchors) = manifold.mean_anchors_if_flat() else { return false };
    let basis = manifold.basis();
    let angle = math::sub(basis[0], kept.normal).length();
    let shifts =
        [0, 1].map(|side| math::sub(basis.map(|axis| math::dot(axis, kept.anchors[side])), anchors[side]));
    let fits = |side: usize| shifts[side].length() <= MAX_SLIP * slop + angle * anchors[side].length();
    let is_kept = angle <= MAX_ANGLE && fits(0) && fits(1);
    if is_kept {
        manifold.shift_anchors(shifts);
    }
    is_kept
}

/// The buffers for listing the manifolds that are to be kept from now on.
#[derive(Default)]
pub(super) struct Renewal<const N: usize> {
    /// Each job has room for its manifolds of several points. It notes how many those are, and how many it
    /// keeps.
    found: Scratch<KeptManifold<N>>,
    counts: Scratch<[usize; 2]>,
}

impl<const N: usize> Renewal<N> {
    pub fn run<D: ManifoldKernels<N>>(
        &mut self,
        workers: Workers,
        list: &mut KeptManifolds<N>,
        contacts: &[Contact<N, D>],
        Manifolds { constraints, manifolds }: Manifolds<'_, N, D>,
    ) {
        let counts = self.counts.room(contacts.len().div_ceil(CONTACTS_PER_JOB));
        for ([room, _], constraints) in counts.iter_mut().zip(constraints.chunks(CONTACTS_PER_JOB)) {
            *room = constraints.iter().filter(|constraint| constraint.has_many_points()).count();
        }
        let capacity = counts.iter().map(|[room, _]| room).sum();
        let (mut rest, earlier) = (self.found.room(capacity), list.all());
        let jobs = counts.iter_mut().map_while(|[room, count]| Some((rest.split_off_mut(..*room)?, count)));
        workers.each(jobs.enumerate(), |(job, (found, count))| {
            let first = job * CONTACTS_PER_JOB;
            let mut earlier =
                earlier[earlier.partition_point(|kept| kept.key < contacts[first].key)..].iter();
            let indices = (first..contacts.len()).take(CONTACTS_PER_JOB);
            let kept = indices.filter(|&index| is_resting_link(&constraints[index])).filter_map(|index| {
                let key = contacts[index].key;
                match constraints[index].is_kept() {
                    true => earlier.find(|kept| kept.key == key).copied(),
                    false => keep(key, &manifolds[index]),
                }
            });
            *count = found.iter_mut().zip(kept).map(|(to, from)| *to = from).count();
        });
        let mut rest = &self.found[..];
        let pieces = counts.iter().map_while(|&[room, count]| Some(&rest.split_off(..room)?[..count]));
        list.renew(capacity, pieces.flatten().copied());
    }
}

/// The `manifold` as it is to be kept, if it is one that could let a tower buckle.
#[inline]
fn keep<const N: usize>(key: ContactKey, manifold: &impl Manifold<N>) -> Option<KeptManifold<N>> {
    let anchors = manifold.mean_anchors_if_flat()?;
    let lever = math::sub(anchors[0], anchors[1]);
    (N == 3 || lever[1].abs() < MAX_COLUMN_SLOPE * lever[0].abs()).then(|| {
        let basis = manifold.basis();
        let in_world = |anchor| array::from_fn(|axis| math::dot(basis.map(|along| along[axis]), anchor));
        KeptManifold { key, normal: basis[0], anchors: anchors.map(in_world) }
    })
}

/// Whether a constraint is a soft contact of several points between two dynamic bodies.
#[inline(always)]
fn is_resting_link(constraint: &Constraint) -> bool {
    let [a, b] = constraint.body_refs;
    (constraint.kind() == ConstraintKind::RestingMultiPoint) & a.is_dynamic() & b.is_dynamic()
}
