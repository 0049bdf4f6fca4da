//! Stepping the characters. `docs/character-solver.md` derives the method.
//!
//! A character takes a step twice. First its body, the *proxy*, goes through the solver as a dynamic body
//! that cannot turn, so that whatever it pushes or stands on feels its real mass. Then `mover/` moves it from
//! where it began, among the other bodies as they ended. Only a character that is near a dynamic body, or has
//! a joint, gets any contacts in the solver.
//!
//! | File | Job |
//! |---|---|
//! | `intent.rs` | what a character means to do in the step |
//! | `neighbours.rs` | what moves near it, and which pairs the solver gets |
//! | `surroundings.rs` | those and the resting solids, as its obstacles |
//! | `advance.rs` | its move, and what it has met and how fast it goes afterwards |

mod advance;
mod intent;
mod neighbours;
mod surroundings;

use std::iter;

use throng_exec::{List, grow_to};

pub(crate) use self::intent::{skin_of, up_of};
use self::{
    advance::{Advance, contact_of},
    intent::Intent,
    neighbours::Neighbours,
};
use crate::{
    base::{MIN_TIME_STEP, StepContext, StepStats},
    geometry::Geometry,
    math,
    mover::{MoverBuffers, Stance},
    solver::ForceField,
    state::{Contact, PairKey, Roles, SolverSet, State},
};

const CHARACTERS_PER_JOB: usize = 64;

/// The most characters that one can jump with, standing on each other.
const MAX_STACK: usize = 16;

#[derive(Default)]
struct JobOutput<const N: usize, D: Geometry<N>> {
    advances: Vec<Advance<N>>,
    touches: List<Contact<N, D>>,
}

#[derive(Default)]
pub(crate) struct CharacterStage<const N: usize, D: Geometry<N>> {
    /// One for each moving character.
    intents: List<Intent<N>>,
    neighbours: Neighbours<N, D>,
    buffers: Vec<MoverBuffers<N, D>>,
    outputs: Vec<JobOutput<N, D>>,
    touches: List<Contact<N, D>>,
    /// The slots of the jointed characters that this step has moved.
    pub jointed: List<u32>,
}

impl<const N: usize, D: Geometry<N>> CharacterStage<N, D> {
    pub fn begin_step(&mut self) {
        self.intents.clear();
        self.neighbours.clear();
        self.touches.clear();
        self.jointed.clear();
    }

    /// Gives the proxies their velocities. Call it again after bodies have woken.
    pub fn steer(&mut self, state: &mut State<N, D>, field: &ForceField<N>, dt: f32) {
        let rows = self.intents.len()..state.characters.moving_count();
        if rows.is_empty() {
            return;
        }
        self.intents.extend(rows.clone().map(|row| Intent::new(state, field, row, dt)));
        self.intents.fit_capacity();
        if dt < MIN_TIME_STEP {
            return;
        }
        for row in rows.clone().filter(|&row| state.characters.records[row].ceiling.is_some()) {
            self.leaper_under(state, row).into_iter().for_each(|foot| self.intents[foot].is_held_down = true);
        }
        for row in rows {
            if let Some(foot) = self.leaper_under(state, row).map(|foot| self.intents[foot]) {
                self.intents[row].rise_with(&foot, dt.into());
            }
            self.intents[row].steer_proxy(state, row, dt);
        }
    }

    /// The row of the character at the foot of the stack that the one in a row stands on, if that is in the
    /// air.
    fn leaper_under(&self, state: &State<N, D>, row: usize) -> Option<usize> {
        let State { colliders, characters, .. } = state;
        let carrier = |&row: &usize| {
            let ground = colliders.pool.row(self.intents[row].footing()?);
            let is_character = colliders.pair_filters[ground].filter.roles.has(Roles::CHARACTER);
            is_character
                .then(|| characters.row(colliders.owners[ground]))?
                .filter(|&row| row < self.intents.len())
        };
        let foot = iter::successors(Some(row), carrier).skip(1).take(MAX_STACK).last()?;
        matches!(self.intents[foot].course.stance, Stance::Airborne).then_some(foot)
    }

    /// Undoes [`CharacterStage::steer`], for a step that has failed.
    pub fn abandon(&mut self, state: &mut State<N, D>) {
        self.intents.iter().for_each(|intent| intent.restore_proxy(state));
    }

    /// Stretches the characters' boxes over the heights that a step up or down may take them to.
    pub fn stretch_bounds(&self, state: &mut State<N, D>) {
        let State { bodies, colliders, .. } = state;
        for intent in self.intents.iter() {
            let (margin, owner) = (intent.margin(), &bodies.pool[intent.body]);
            let mut slot = owner.first_collider;
            for _ in 0..owner.collider_count {
                let row = colliders.pool.row(slot);
                if colliders.sets.of(row) == SolverSet::Moving {
                    let bounds = &mut colliders.boxes[row];
                    bounds.min = math::sub(bounds.min, margin).map(|x| math::saturate(x.into()));
                    bounds.max = math::add(bounds.max, margin).map(|x| math::saturate(x.into()));
                }
                slot = colliders.next(slot);
            }
        }
    }

    /// Returns those of the `pairs` that the solver is to have.
    pub fn sift<'a>(&'a mut self, state: &mut State<N, D>, pairs: &'a [PairKey]) -> &'a [PairKey] {
        if state.characters.records.is_empty() {
            state.colliders.treads.clear();
            return pairs;
        }
        self.neighbours.sift(state, &self.intents, pairs)
    }

    /// Wakes the characters that a kinematic body is about to reach, and returns whether there were any.
    pub fn wake_reached(&mut self, state: &mut State<N, D>) -> bool {
        let any = !self.neighbours.reached_sleepers.is_empty();
        self.neighbours.reached_sleepers.drain(..).for_each(|body| state.wake(body));
        any
    }

    /// Moves the characters. Each sees the others where they began, so their order makes no difference.
    pub fn advance(&mut self, context: StepContext, state: &mut State<N, D>, stats: &mut StepStats) {
        let Self { intents, neighbours, buffers, outputs, touches, jointed } = self;
        let StepContext { workers, dt, .. } = context;
        if intents.is_empty() {
            return;
        }
        if dt < MIN_TIME_STEP {
            return self.keep_touches(state);
        }
        let outputs = grow_to(outputs, intents.len().div_ceil(CHARACTERS_PER_JOB));
        let buffers = grow_to(buffers, workers.size());
        buffers.iter_mut().for_each(MoverBuffers::reserve);
        workers.each_with(buffers, outputs.iter_mut().enumerate(), |buffers, (job, output)| {
            let rows = job * CHARACTERS_PER_JOB..intents.len().min((job + 1) * CHARACTERS_PER_JOB);
            output.advances.clear();
            output.touches.clear();
            output.touches.reserve_for(3 * rows.len());
            output.advances.extend(
                rows.map(|row| {
                    Advance::of(state, (intents, neighbours), row, dt, buffers, &mut output.touches)
                }),
            );
        });
        stats.characters = intents.len();
        stats.character_tests = buffers.iter_mut().map(|buffers| std::mem::take(&mut buffers.tests)).sum();

        for (row, advance) in outputs.iter().flat_map(|output| &output.advances).enumerate() {
            advance.store(state, row);
            jointed.extend(Some(intents[row].body).filter(|&body| state.joints.has_any(body)));
        }
        touches.reserve_for(2 * intents.len());
        outputs.iter().for_each(|output| touches.extend_from_slice(&output.touches));
        touches.fit_capacity();
    }

    /// In a step of no time, the characters go on touching whatever is still there.
    fn keep_touches(&mut self, state: &mut State<N, D>) {
        let State { characters, colliders, .. } = state;
        for (row, intent) in self.intents.iter().enumerate() {
            for touch in characters.records[row].touches_mut() {
                touch.take_if(|touch| !touch.colliders.iter().all(|&slot| colliders.pool.is_live(slot)));
                self.touches.extend(touch.map(|touch| contact_of(&touch, intent.start, 0.0, 0.0)));
            }
        }
    }

    /// Adds what the characters have met to the step's contacts, for events and islands, and wakes it.
    pub fn publish(&mut self, state: &mut State<N, D>) {
        if self.touches.is_empty() {
            return;
        }
        // Two characters that meet report each other, and the first in the list of a pair stands.
        let rank = |touch: &Contact<N, D>| {
            (touch.key, !touch.impulse.to_bits(), touch.normal.map(|x| (x + 0.0).to_bits()))
        };
        self.touches.sort_unstable_by_key(rank);
        self.touches.dedup_by_key(|touch| touch.key);
        if !state.bodies.sets.rows(SolverSet::Sleeping).is_empty() {
            for slot in self.touches.iter().flat_map(|touch| touch.key.slots()) {
                let body = state.colliders.pool[slot].body;
                if state.bodies.pool[body].asleep {
                    state.wake(body);
                }
            }
        }
        state.contacts.add_touches(&mut self.touches);
    }
}
