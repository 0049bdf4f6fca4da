//! The contacts of a pushed body, as limits on how it strays. Without them, sand would press a crate into
//! the floor for a whole step.

use throng_exec::{Buckets, List, Scratch, greater};

use super::{
    Grip,
    coupled::{CoupledBody, Shift},
};
use crate::{
    math,
    narrow::{Constraint, ManifoldKernels},
};

/// The share of an overshoot that a stop takes back in a sub-step.
const RECOVERY: f32 = 0.2;

/// One point of a contact.
#[derive(Clone, Copy)]
pub(super) struct Stop<const N: usize> {
    /// The second is `NONE` if it is not dynamic.
    pub coupled_bodies: [u32; 2],
    pub anchors: [[f32; N]; 2],
    /// Towards the first.
    pub normal: [f32; N],
    /// The gap that the bodies' own step left.
    pub slack: f32,
    /// The impulse that their own step gave it in a sub-step. Particles that lift a body take this over first.
    pub preload: f32,
    /// The part of that on which friction can still draw.
    pub spare_load: f32,
    pub friction: f32,
    pub grip: Grip<N>,
}

/// Each dynamic body's contacts, listed when first needed in a step.
#[derive(Default)]
pub(super) struct Adjacency {
    pub is_listed: bool,
    /// A body's row, and the index of a contact.
    entries: Scratch<[u32; 2]>,
    rows: Buckets,
}

impl Adjacency {
    pub fn of(&mut self, constraints: &[Constraint], row_count: usize, row: usize) -> &[[u32; 2]] {
        if !std::mem::replace(&mut self.is_listed, true) {
            let solved = constraints.iter().enumerate().filter(|(_, constraint)| constraint.is_solved());
            let entries = solved.flat_map(|(index, constraint)| {
                constraint
                    .sides
                    .into_iter()
                    .filter(|side| side.is_dynamic())
                    .map(move |side| [side.row() as u32, index as u32])
            });
            let room: &mut [[u32; 2]] = self.entries.room(2 * constraints.len());
            self.rows.group(row_count.next_power_of_two(), entries, |[row, _]| row as usize, room);
        }
        &self.entries[self.rows.range(row)]
    }
}

impl<const N: usize> Stop<N> {
    /// Gives the impulse of the sub-step before again.
    pub fn warm_start<D: ManifoldKernels<N>>(&self, coupled_bodies: &mut List<CoupledBody<N, D>>) {
        self.strike(coupled_bodies, self.grip.impulse(self.normal));
    }

    pub fn solve<D: ManifoldKernels<N>>(&mut self, coupled_bodies: &mut List<CoupledBody<N, D>>, h: f32) {
        let separation: f32 =
            self.slack + math::dot(self.relative(coupled_bodies, |coupled| &coupled.strays[0]), self.normal);
        let parting: f32 = math::dot(self.relative(coupled_bodies, |coupled| &coupled.gain), self.normal)
            + greater(separation, RECOVERY * separation) / h;
        let pressure: f32 = self.grip.press(-parting / self.give(coupled_bodies, self.normal), -self.preload);
        self.strike(coupled_bodies, math::scale(self.normal, pressure));

        let limit: f32 = self.friction * greater(self.grip.pressure + self.spare_load, 0.0);
        let (motion, mut grip) = (self.relative(coupled_bodies, |coupled| &coupled.gain), self.grip);
        let impulse: [f32; N] =
            grip.rub(self.normal, motion, limit, |along| self.give(coupled_bodies, along));
        self.grip = grip;
        self.strike(coupled_bodies, impulse);
    }

    fn relative<D: ManifoldKernels<N>>(
        &self,
        coupled_bodies: &[CoupledBody<N, D>],
        part: impl Fn(&CoupledBody<N, D>) -> &Shift<N, D>,
    ) -> [f32; N] {
        let at = |side: usize| {
            coupled_bodies
                .get(self.coupled_bodies[side] as usize)
                .map_or([0.0; N], |coupled| part(coupled).at(self.anchors[side]))
        };
        math::sub(at(0), at(1))
    }

    fn give<D: ManifoldKernels<N>>(&self, coupled_bodies: &[CoupledBody<N, D>], direction: [f32; N]) -> f32 {
        let of = |side: usize| {
            coupled_bodies
                .get(self.coupled_bodies[side] as usize)
                .map_or(0.0, |coupled| coupled.give(self.anchors[side], direction))
        };
        of(0) + of(1)
    }

    fn strike<D: ManifoldKernels<N>>(&self, coupled_bodies: &mut [CoupledBody<N, D>], impulse: [f32; N]) {
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            if let Some(coupled) = coupled_bodies.get_mut(self.coupled_bodies[side] as usize) {
                coupled.strike(self.anchors[side], math::scale(impulse, sign));
            }
        }
    }
}
