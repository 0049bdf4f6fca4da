//! Cutting the bodies in contact into tiles of space, each of which one job solves in its own cache.
//!
//! The contacts between tiles form the *seam*, which is solved in turns with them. The cut depends only on the
//! scene, so any number of threads solve in the same order.

use std::ops::Range;

use throng_exec::{LANES, List, Scratch, at_least, sample};

use super::SolverKernels;
use crate::{
    broad::BodyRef,
    narrow::{Constraint, ConstraintKind},
    state::{Bodies, NONE, SolverSet},
};

const CONTACTS_PER_TILE: usize = 2048;
/// In moving things. A second thread repays smaller tiles.
const WORK_FOR_TWO: usize = 8192;
const MAX_TILES: usize = 32;
const SAMPLES_PER_TILE: usize = 32;

/// A place is a tile's number, above a body's number in that tile.
const TILE_SHIFT: u32 = 27;

/// A contact, as its tile sees it.
#[derive(Clone, Copy)]
pub(crate) struct TileConstraint {
    pub contact: u32,
    /// Among the tile's bodies, or for the seam among all.
    pub bodies: [u32; 2],
    pub mode: ConstraintKind,
}

#[derive(Default)]
pub(crate) struct Tile {
    /// In order of contact.
    pub members: List<TileConstraint>,
    /// The first is a blank, for empty lanes. A body that does not yield is listed anew for each of its
    /// contacts, so that it ties none of them together.
    pub bodies: List<BodyRef>,
    /// Where its bodies start among those of all tiles.
    pub first_body: usize,
}

impl Tile {
    pub fn body_range(&self) -> Range<usize> {
        self.first_body..self.first_body + self.bodies.len()
    }

    #[inline]
    fn admit(&mut self, side: BodyRef) -> u32 {
        self.bodies.push(side);
        self.bodies.len() as u32 - 1
    }
}

#[derive(Default)]
pub(crate) struct Tiling<const N: usize> {
    tiles: Vec<Tile>,
    count: usize,
    pub boundary: List<TileConstraint>,
    /// For each moving row its place, or `NONE` if it has no contact. Once cut, places count through all tiles.
    places: Scratch<u32>,
    /// A binary tree, with its root at 1: an axis, and where along that to cut.
    cuts: Vec<(usize, f32)>,
    samples: List<[f32; N]>,
}

impl<const N: usize> Tiling<N> {
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles[..self.count]
    }

    pub fn body_count(&self) -> usize {
        self.tiles().last().map_or(0, |tile| tile.body_range().end)
    }

    /// Where each moving row is among the bodies of all tiles, or `NONE`, up to a whole number of packs.
    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// `active` is the number of links that are solved.
    pub fn cut<D: SolverKernels<N>>(
        &mut self,
        bodies: &Bodies<N, D>,
        constraints: &[Constraint],
        active: usize,
    ) {
        let position = |side: BodyRef| -> [f32; N] {
            let (hot, lane) = bodies.hot(side.row());
            hot.position.get(lane)
        };
        let least: usize = if active * D::CONTACT_COST >= WORK_FOR_TWO { 2 } else { 1 };
        self.count = 1 << (active / CONTACTS_PER_TILE).clamp(least, MAX_TILES).ilog2();
        self.samples.clear();
        let sampled = sample(constraints.len(), (self.count - 1) * SAMPLES_PER_TILE * 2)
            .map(|index| constraints[index].sides);
        self.samples.extend(
            sampled.filter_map(|sides| sides.into_iter().find(|side| side.is_dynamic())).map(position),
        );
        self.samples.plan_for(self.count * SAMPLES_PER_TILE * 2);
        self.cuts.resize(self.count, (0, 0.0));
        split(&mut self.cuts, 1, &mut self.samples);

        let Self { count, boundary, cuts, .. } = self;
        let tiles: &mut [Tile] = at_least(&mut self.tiles, *count);
        // One more place stands for every body that does not yield.
        let moving: usize = bodies.sets.rows(SolverSet::Moving).len();
        let places: &mut [u32] = self.places.room((moving + 1).next_multiple_of(LANES));
        places.fill(NONE);
        boundary.clear();
        for tile in tiles.iter_mut() {
            tile.members.clear();
            tile.bodies.clear();
            tile.admit(BodyRef::RESTING);
        }
        let places: &mut [u32] = &mut places[..=moving];
        for &Constraint { sides: [a, b], .. } in constraints {
            (places[a.dynamic_row_or(moving)], places[b.dynamic_row_or(moving)]) = (0, 0);
        }
        places[moving] = NONE;
        for (row, place) in places.iter_mut().enumerate().filter(|(_, place)| **place != NONE) {
            let side: BodyRef = BodyRef::moving(row, true);
            let tile: usize = descend(cuts, position(side));
            *place = (tile as u32) << TILE_SHIFT | tiles[tile].admit(side);
        }
        for (contact, constraint) in (0..).zip(constraints).filter(|(_, constraint)| constraint.is_solved()) {
            let ([first, second], mode): ([BodyRef; 2], ConstraintKind) =
                (constraint.sides, constraint.mode());
            let (a, b): (u32, u32) =
                (places[first.dynamic_row_or(moving)], places[second.dynamic_row_or(moving)]);
            let tile: &mut Tile = &mut tiles[tile_of(a.min(b))];
            let bodies: [u32; 2] = match (a, b) {
                (NONE, _) => [tile.admit(first), within(b)],
                (_, NONE) => [within(a), tile.admit(second)],
                _ if tile_of(a ^ b) == 0 => [within(a), within(b)],
                _ => {
                    boundary.push(TileConstraint { contact, bodies: [a, b], mode });
                    continue;
                }
            };
            tile.members.push(TileConstraint { contact, bodies, mode });
        }

        let (mut first_body, mut firsts): (usize, [u32; MAX_TILES]) = (0, [0; MAX_TILES]);
        for (tile, first) in tiles.iter_mut().zip(&mut firsts) {
            *first = first_body as u32;
            (tile.first_body, first_body) = (first_body, first_body + tile.bodies.len());
        }
        // Cuts wander, so every tile is made ready for half as much again as its fair share.
        let share =
            |total: usize| -> usize { total / *count + if *count > 1 { total / *count / 2 } else { 0 } };
        for tile in tiles.iter_mut() {
            tile.members.plan_for(tile.members.len().max(share(active)));
            tile.bodies.plan_for(tile.bodies.len().max(share(first_body)));
        }
        if *count > 1 {
            let among_all = |place: u32| -> u32 {
                if place == NONE { NONE } else { firsts[tile_of(place)] + within(place) }
            };
            boundary.iter_mut().for_each(|member| member.bodies = member.bodies.map(among_all));
            places.iter_mut().for_each(|place| *place = among_all(*place));
        }
        boundary.plan_for(boundary.len().max(if *count > 1 { active / 16 } else { 0 }));
    }
}

#[inline(always)]
fn tile_of(place: u32) -> usize {
    (place >> TILE_SHIFT) as usize
}

#[inline(always)]
fn within(place: u32) -> u32 {
    place & ((1 << TILE_SHIFT) - 1)
}

/// Halves `points` across the axis on which their middle half spreads farthest, and so on down.
fn split<const N: usize>(cuts: &mut [(usize, f32)], node: usize, points: &mut [[f32; N]]) {
    if node >= cuts.len() {
        return;
    }
    let len: usize = points.len();
    let mut ranked = |axis: usize, rank: usize| -> f32 {
        if len == 0 { 0.0 } else { points.select_nth_unstable_by(rank, |a, b| order(a, b, axis)).1[axis] }
    };
    let spreads: [f32; N] = std::array::from_fn(|axis| ranked(axis, len * 3 / 4) - ranked(axis, len / 4));
    let axis: usize = (0..N).fold(0, |best, axis| if spreads[axis] > spreads[best] { axis } else { best });
    cuts[node] = (axis, ranked(axis, len / 2));
    let (low, high) = points.split_at_mut(len / 2);
    split(cuts, 2 * node, low);
    split(cuts, 2 * node + 1, high);
}

/// Only equal points tie, so the halves do not depend on how the standard library selects.
fn order<const N: usize>(a: &[f32; N], b: &[f32; N], axis: usize) -> std::cmp::Ordering {
    // Adding zero clears the sign of a zero, on which no result may depend.
    let [a, b] = [a, b].map(|point| point.map(|x| x + 0.0));
    a[axis].total_cmp(&b[axis]).then_with(|| a.map(f32::to_bits).cmp(&b.map(f32::to_bits)))
}

#[inline]
fn descend<const N: usize>(cuts: &[(usize, f32)], point: [f32; N]) -> usize {
    let mut node: usize = 1;
    while let Some(&(axis, at)) = cuts.get(node) {
        node = 2 * node + usize::from(point[axis] >= at);
    }
    node - cuts.len()
}
