//! The manifolds of the pairs that have no wide kernel: those with a level, a hull, a cylinder or a cone.
//!
//! They are found one pair at a time, in `f64`, before the contacts are drafted. That is because a pair with
//! a level has a contact for each of its manifolds. The wide code then takes them as it does a kernel's.
//!
//! | File | Job |
//! |---|---|
//! | `touch.rs` | the normal and the points of two convex shapes |
//! | `facets.rs` | the same for the facets of a level, without their ghosts |
//! | `tiles.rs` | a tile map's facets, and the way out of it |
//! | `patch.rs` | reducing the points to a manifold |
//!
//! Shape A is the convex one or the smaller one. It is held still at the origin, while B moves.

mod facets;
mod patch;
mod tiles;
mod touch;

use throng_exec::{List, lesser};

pub(crate) use self::patch::Patch;
use self::{
    facets::FacetCollider,
    patch::Chooser,
    touch::{Motion, Toucher},
};
use super::{ManifoldKernels, NarrowInput};
use crate::{
    base::Floats,
    geometry::{Convex, PartId, Placed},
    math::{
        self, dot,
        vector64::{Point, between, length, negate, normalize, to_f32, to_f64},
    },
    state::ContactKey,
};

/// A manifold takes over a contact of the last step whose normal is within this of its own, which is 20°.
const SAME_CONTACT_COSINE: f32 = 0.94;

/// One of the contacts that a pair has already.
#[derive(Clone, Copy)]
pub(crate) struct Known<const N: usize> {
    pub ordinal: u32,
    pub normal: [f32; N],
    pub touches: bool,
}

/// One worker's buffers.
#[derive(Default)]
pub(crate) struct GeneralCollider<const N: usize> {
    toucher: Toucher<N>,
    facets: FacetCollider<N>,
    chooser: Chooser,
}

impl<const N: usize> GeneralCollider<N> {
    /// Adds the patches of the pair of a `key`, whose colliders are in `rows`, in order of ordinal. There is
    /// one for the first contact and for each `known` one that touches, even if it has no points.
    pub fn collide<D: ManifoldKernels<N>>(
        &mut self,
        input: &NarrowInput<'_, N, D>,
        key: ContactKey,
        rows: [u32; 2],
        known: impl Iterator<Item = Known<N>> + Clone,
        patches: &mut List<Patch<N>>,
    ) {
        let shapes = rows.map(|row| &input.solids.shapes[row as usize].shape);
        let rank = |shape| D::level(shape).map_or(D::inner_ball(shape).1, |_| f32::INFINITY);
        let is_swapped = rank(shapes[1]) < rank(shapes[0]);
        let [row_a, row_b] = if is_swapped { [rows[1], rows[0]] } else { rows };
        let oriented = |normal: [f32; N]| if is_swapped { negate(to_f64(normal)) } else { to_f64(normal) };

        let [center_a, center_b] =
            [row_a, row_b].map(|row| to_f64(input.solids.proxies[row as usize].center));
        let is_far = center_a.iter().chain(&center_b).any(|x| x.abs() > input.tolerances.far_distance.into());
        let offset = if is_far {
            between(input.precise_origin(row_a), input.precise_origin(row_b))
        } else {
            between(center_a, center_b)
        };
        let a = input.solids.hull(row_a as usize).moved(center_a, -1.0);
        let b = input.solids.placed(row_b as usize).moved(between(center_b, offset), 1.0);
        let mut motion = motion_of(input, [row_a, row_b]);

        self.toucher.points.clear();
        let first = patches.len();
        let blank = Patch::empty(key, is_swapped);
        match b {
            Placed::Convex(b) => {
                let last = known.clone().next();
                let hint = last.and_then(|last| normalize(oriented(last.normal)));
                let touched = last.is_some_and(|last| last.touches);
                patches.push(blank);
                let patch = &mut patches[first];
                match self.toucher.collide::<D>(&a, &b, &motion, hint, touched) {
                    Ok(touch) => {
                        patch.time = touch.time as f32;
                        self.chooser.fill::<N, D>(
                            patch,
                            touch.normal,
                            &self.toucher.points[touch.points],
                            &motion,
                        );
                    }
                    Err(normal) => patch.normal = to_f32(normal),
                }
            }
            Placed::Level(level) => {
                let motion = motion.on_level(input, [row_a, row_b], offset);
                let local = &input.solids.shapes[row_a as usize];
                let inner_center = D::inner_ball(&local.shape).0;
                let center = match inner_center == [0.0; N] {
                    true => [0.0; N],
                    false => to_f64(D::rotate(input.pose(row_a).rotation, inner_center)),
                };
                let mut add = |normal: Point<N>, points: &[_], part: PartId, is_buried: bool| {
                    let index = patches.len();
                    patches.push(Patch { part, is_buried, ..blank });
                    self.chooser.fill::<N, D>(&mut patches[index], normal, points, motion);
                };
                match motion.up.is_none().then(|| tiles::way_out(&level, &a, center)).flatten() {
                    Some((normal, point, part)) => add(normal, &[point], part, true),
                    None => {
                        self.facets.gather(&mut self.toucher, &level, &a, center, motion);
                        self.facets.for_each_manifold::<D>(
                            &self.toucher,
                            &a,
                            motion,
                            |normal, points, part| add(normal, points, part, false),
                        );
                    }
                }
                number(patches, first, blank, known);
            }
        }
    }
}

fn motion_of<const N: usize, D: ManifoldKernels<N>>(
    input: &NarrowInput<'_, N, D>,
    rows: [u32; 2],
) -> Motion<N> {
    let [a, b] = rows.map(|row| input.motion(row));
    let size = lesser(a.size(), b.size());
    let tolerances = input.tolerances.for_size(size);
    Motion {
        travels: [to_f64(a.travel()), to_f64(b.travel())],
        slack: f64::from(a.max_arc() + b.max_arc() + tolerances.speculative_distance),
        slop: tolerances.slop.into(),
        size: size.into(),
        up: input
            .solids
            .surface(rows[1])
            .one_way
            .and_then(|up| normalize(to_f64(D::rotate(input.pose(rows[1]).rotation, up)))),
        is_ball: input.solids.proxies[rows[0] as usize].is_ball(),
        has_extra_points: input.is_exact,
        is_thin: N == 2 && D::inner_ball(&input.solids.shapes[rows[0] as usize].shape).1 == 0.0,
    }
}

impl<const N: usize> Motion<N> {
    /// A level that turns moves at another speed where A is than at its origin, which is at `offset` from
    /// A's.
    fn on_level<D: ManifoldKernels<N>>(
        &mut self,
        input: &NarrowInput<'_, N, D>,
        [a, b]: [u32; 2],
        offset: Point<N>,
    ) -> &Self {
        if input.motion(b).max_arc() > 0.0 {
            let body = (input.body)(input.solids.owners[b as usize]);
            let angle = body.cold.angular_velocity.get(body.lane()).scaled(input.dt);
            let swing = to_f64(D::angular_cross(angle, to_f32(negate(offset))));
            let reach = f64::from(input.motion(a).swing_radius) + self.size + length(swing);
            self.travels[1] = math::add(self.travels[1], swing);
            let own =
                input.motion(a).max_arc() + input.tolerances.for_size(self.size as f32).speculative_distance;
            self.slack = f64::from(own) + reach * f64::from(lesser(angle.length(), 1.0));
        }
        self
    }
}

/// Gives each of the `patches` from `first` on the ordinal of the `known` contact that it goes on from, or
/// else a free one. Then adds the `blank` ones, and sorts them all.
fn number<const N: usize>(
    patches: &mut List<Patch<N>>,
    first: usize,
    blank: Patch<N>,
    known: impl Iterator<Item = Known<N>> + Clone,
) {
    let touching =
        known.clone().filter(|known| known.touches).fold(0_u64, |bits, known| bits | 1 << known.ordinal);
    let (mut used, mut unmatched) = (0_u64, 0_u64);
    for (index, patch) in patches[first..].iter_mut().enumerate() {
        let candidates = known.clone().filter(|known| known.touches && used >> known.ordinal & 1 == 0);
        let nearest = candidates.map(|known| (dot(known.normal, patch.contact_normal()), known.ordinal));
        match nearest.reduce(|best, next| if next.0 > best.0 { next } else { best }) {
            Some((SAME_CONTACT_COSINE.., ordinal)) => {
                patch.key = patch.key.with_ordinal(ordinal);
                used |= 1 << ordinal;
            }
            _ => unmatched |= 1 << index,
        }
    }
    for (_, patch) in patches[first..].iter_mut().enumerate().filter(|(index, _)| unmatched >> index & 1 != 0)
    {
        // If every ordinal is of a contact that touches, one of those has to do.
        let taken = if used | touching == u64::MAX { used } else { used | touching };
        patch.key = patch.key.with_ordinal(taken.trailing_ones());
        used |= 1 << patch.key.ordinal();
    }
    let mut left = (touching | 1) & !used;
    while left != 0 {
        patches.push(Patch { key: blank.key.with_ordinal(left.trailing_zeros()), ..blank });
        left &= left - 1;
    }
    patches[first..].sort_unstable_by_key(|patch| patch.key);
}
