//! Storage for what a character has besides its body.
//!
//! A character's row is in the moving set while its body's is, and otherwise in the disabled one.

use std::f32::consts::FRAC_PI_2;

use throng_exec::{Paged, clone_by_field, greater, lesser};

use super::{
    Bodies, BodyKind, NONE, Overrides, SetStorage, SolverSet,
    solver_sets::SetRanges,
    validate::{Validity, ensure},
};
use crate::{
    base::{Error, Floats, StateHasher, check},
    geometry::{Geometry, PartId},
    math::{
        self,
        vector64::{add_scaled, length, normalize, to_f32, to_f64},
    },
};

/// What a shape can walk on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gait<const N: usize> {
    /// In radians.
    pub max_slope: f32,
    /// Without one, it follows from the shape's size.
    pub step_height: Option<f32>,
    /// It may have any length. Without one, up is against gravity.
    pub up: Option<[f32; N]>,
}

impl<const N: usize> Gait<N> {
    /// The limit is 50°, so that the ramps of 45° that most levels have are well within it.
    pub const DEFAULT: Self = Self { max_slope: 0.872_664_63, step_height: None, up: None };

    pub fn checked(self) -> Result<Self, Error> {
        check::within("greatest slope", self.max_slope, 0.0..=FRAC_PI_2, "from 0 to π/2 radians")?;
        check::within(
            "step height",
            self.step_height.unwrap_or(0.0),
            0.0..=check::MAX_LENGTH,
            "from 0 to 1e9",
        )?;
        match self.up.map(|up| check::finite("up direction", up)).transpose()? {
            Some(up) if up == [0.0; N] => {
                Err(Error::OutOfRange { what: "up direction's length", value: 0.0, expected: "above zero" })
            }
            _ => Ok(self),
        }
    }
}

/// A solid that a character met in the last step.
#[derive(Clone, Copy)]
pub(crate) struct TouchRecord<const N: usize> {
    /// The slots of the character's own collider, and of the solid.
    pub colliders: [u32; 2],
    pub part: PartId,
    /// The point, measured from the character's origin along the world's axes.
    pub anchor: [f32; N],
    /// The unit normal, out of the solid.
    pub normal: [f32; N],
    /// The velocity of the solid's surface at the point.
    pub velocity: [f32; N],
}

#[derive(Clone, Copy)]
pub(crate) struct CharacterRecord<const N: usize> {
    pub body: u32,
    pub gait: Gait<N>,
    pub walk: [f32; N],
    /// The part of the body's velocity that is due to walking. The rest is its *drift*, which is momentum.
    pub walked: [f32; N],
    /// On a dynamic body, how much faster than that its proxy was rising. The proxy keeps this, or it would
    /// gain energy from every light plank that springs up under it.
    pub bounce: f32,
    pub ground: Option<TouchRecord<N>>,
    pub wall: Option<TouchRecord<N>>,
    pub ceiling: Option<TouchRecord<N>>,
    /// The dynamic solid that it is pushing.
    pub load: Option<TouchRecord<N>>,
    /// Whether it has been put where it is, so that no step has looked for its ground.
    pub is_placed: bool,
    /// Whether it is to drop through the one-way solids that it stands on.
    pub drops: bool,
    pub is_squeezed: bool,
}

impl<const N: usize> CharacterRecord<N> {
    /// As much of the `velocity` as the `walk` explains is taken to be due to that. So a walker that is saved
    /// to a scene file does not come back twice as fast.
    pub fn new(body: u32, gait: Gait<N>, walk: [f32; N], velocity: [f32; N]) -> Self {
        let heading = normalize(to_f64(walk)).unwrap_or([0.0; N]);
        let speed = math::dot(to_f64(velocity), heading).clamp(0.0, length(to_f64(walk)));
        Self {
            body,
            gait,
            walk,
            walked: to_f32(add_scaled([0.0; N], heading, speed)),
            bounce: 0.0,
            ground: None,
            wall: None,
            ceiling: None,
            load: None,
            is_placed: true,
            drops: false,
            is_squeezed: false,
        }
    }

    pub fn touches(&self) -> [Option<TouchRecord<N>>; 4] {
        [self.ground, self.wall, self.ceiling, self.load]
    }

    pub fn touches_mut(&mut self) -> [&mut Option<TouchRecord<N>>; 4] {
        [&mut self.ground, &mut self.wall, &mut self.ceiling, &mut self.load]
    }
}

/// How the solver grips the ground for one solid of a character that it has in this step.
#[derive(Clone, Copy)]
pub(crate) struct Tread<const N: usize> {
    pub collider: u32,
    /// The slot of the one solid with which it has friction, or `NONE`.
    pub ground: u32,
    /// The velocity of the sole over the character, in the world's frame.
    pub velocity: [f32; N],
}

pub(crate) struct Characters<const N: usize> {
    pub records: Paged<CharacterRecord<N>>,
    sets: SetRanges,
    /// By body slot.
    rows: Overrides<u32>,
}

clone_by_field!([const N: usize] Characters<N> { records, sets, rows });

impl<const N: usize> Default for Characters<N> {
    fn default() -> Self {
        Self { records: Paged::default(), sets: SetRanges::default(), rows: Overrides::new(NONE) }
    }
}

impl<const N: usize> Characters<N> {
    #[inline]
    pub fn moving_count(&self) -> usize {
        self.sets.rows(SolverSet::Moving).len()
    }

    /// The row of a body, if that is a character.
    #[inline]
    pub fn row(&self, body: u32) -> Option<usize> {
        Some(self.rows.get(body)).filter(|&row| row != NONE).map(|row| row as usize)
    }

    /// Adds a character, which is disabled until [`Characters::refresh`] is called.
    pub fn insert(&mut self, record: CharacterRecord<N>) {
        self.rows.set(record.body, self.records.len() as u32);
        self.records.push(record);
        self.extend_disabled();
    }

    /// Removes the character of a body, if it is one.
    pub fn remove(&mut self, body: u32) {
        if let Some(row) = self.row(body) {
            self.move_to_end(row);
            self.records.pop();
            self.rows.set(body, NONE);
        }
    }

    /// Call after a body has moved to a solver set.
    pub fn refresh(&mut self, body: u32, set: SolverSet) {
        if let Some(row) = self.row(body) {
            self.move_to_set(row, if set == SolverSet::Moving { set } else { SolverSet::Disabled });
        }
    }

    /// Call before a body's velocity is set from `old` to `new`. Along an axis that changes, a character's
    /// walk explains as much as it can, and the rest is momentum. So a game may read the velocity, edit it
    /// and write it back, and a velocity of zero leaves no momentum.
    #[inline]
    pub fn replace_velocity(&mut self, body: u32, old: [f32; N], new: [f32; N]) {
        let Some(row) = self.row(body).filter(|_| old != new) else { return };
        let CharacterRecord { walk, walked, .. } = &mut self.records[row];
        let up_to = |value: f32, end: f32| greater(lesser(value, greater(end, 0.0)), lesser(end, 0.0));
        for axis in (0..N).filter(|&axis| old[axis] != new[axis]) {
            walked[axis] = up_to(up_to(new[axis], walked[axis]), walk[axis]);
        }
    }

    /// Call after a body has been teleported, enabled or disabled.
    #[inline]
    pub fn forget_touches(&mut self, body: u32) {
        if let Some(row) = self.row(body) {
            let record = &mut self.records[row];
            record.touches_mut().into_iter().for_each(|touch| *touch = None);
            (record.is_placed, record.is_squeezed) = (true, false);
        }
    }

    pub(super) fn hash_into(&self, hash: &mut StateHasher) {
        for record in self.records.iter() {
            let CharacterRecord {
                body,
                gait: Gait { max_slope, step_height, up },
                walk,
                walked,
                bounce,
                is_placed,
                drops,
                is_squeezed,
                ground: _,
                wall: _,
                ceiling: _,
                load: _,
            } = *record;
            hash.word(body);
            hash.floats([max_slope, bounce]);
            hash.optional(step_height);
            [up.unwrap_or([0.0; N]), walk, walked].into_iter().for_each(|vector| hash.floats(vector));
            hash.flags([is_placed, drops, is_squeezed]);
            hash.flags(record.touches().map(|touch| touch.is_some()));
            for TouchRecord { colliders, part, anchor, normal, velocity } in
                record.touches().into_iter().flatten()
            {
                hash.pair(colliders[0], colliders[1]);
                hash.word(part.bits());
                [anchor, normal, velocity].into_iter().for_each(|vector| hash.floats(vector));
            }
        }
    }

    pub(super) fn validate<D: Geometry<N>>(&self, bodies: &Bodies<N, D>) -> Validity {
        let count =
            bodies.slots.iter().filter(|&&body| bodies.pool[body].kind == BodyKind::Character).count();
        ensure!(
            self.records.len() == count && self.sets.covers(count),
            "the {count} characters are miscounted"
        );
        for (row, record) in self.records.iter().enumerate() {
            let body = record.body;
            ensure!(
                bodies.pool.is_live(body)
                    && bodies.pool[body].kind == BodyKind::Character
                    && self.row(body) == Some(row),
                "character {row} has lost its body"
            );
            let moves = bodies.pool[body].solver_set() == SolverSet::Moving;
            ensure!(moves == (row < self.moving_count()), "character {body} is in the wrong solver set");
            let touches = record.touches().into_iter().flatten();
            let mut vectors = touches
                .flat_map(|touch| [touch.anchor, touch.normal, touch.velocity])
                .chain([record.walked, [record.bounce; N]]);
            ensure!(
                vectors.all(|vector| vector.floats().iter().all(|x| x.is_finite())),
                "character {body} has a vector that is not finite"
            );
        }
        Ok(())
    }
}

impl<const N: usize> SetStorage for Characters<N> {
    fn sets_mut(&mut self) -> &mut SetRanges {
        &mut self.sets
    }

    fn swap_rows(&mut self, a: usize, b: usize) {
        self.records.swap(a, b);
        [a, b].into_iter().for_each(|row| self.rows.set(self.records[row].body, row as u32));
    }
}
