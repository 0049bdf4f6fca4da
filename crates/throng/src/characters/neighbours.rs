//! The moving solids that are near each character, and the pairs that the solver is to have.

use throng_exec::List;

use super::intent::{Intent, solid_rows};
use crate::{
    base::Floats,
    geometry::Geometry,
    math::vector64::{Point, negate, to_f32},
    state::{NONE, PairKey, Roles, SolverSet, State, Tread, pair_key},
};

/// A moving solid whose box overlaps that of a character's.
#[derive(Clone, Copy)]
pub(super) struct Neighbour<const N: usize, D: Geometry<N>> {
    character: u32,
    /// The rows of the character's own solid, and of the other.
    pub rows: [u32; 2],
    /// The pose of the other's body at the start of the step.
    pub position: Point<N>,
    pub rotation: D::Rotation,
}

#[derive(Default)]
pub(super) struct Neighbours<const N: usize, D: Geometry<N>> {
    /// In order of character.
    all: List<Neighbour<N, D>>,
    /// For each moving character, whether its proxy needs contacts.
    is_coupled: List<bool>,
    kept: List<PairKey>,
    /// The slots of the sleeping characters that a kinematic body may reach, with repeats.
    pub reached_sleepers: Vec<u32>,
}

impl<const N: usize, D: Geometry<N>> Neighbours<N, D> {
    pub fn clear(&mut self) {
        self.all.clear();
    }

    pub fn of(&self, character: usize) -> &[Neighbour<N, D>] {
        let rest = &self.all[self.all.partition_point(|near| (near.character as usize) < character)..];
        &rest[..rest.iter().take_while(|near| near.character as usize == character).count()]
    }

    pub fn sift(&mut self, state: &mut State<N, D>, intents: &[Intent<N>], pairs: &[PairKey]) -> &[PairKey] {
        self.all.clear();
        self.is_coupled.clear();
        self.is_coupled.extend(intents.iter().map(|intent| state.joints.has_any(intent.body)));
        self.is_coupled.fit_capacity();
        for rows in pairs.iter().filter_map(|&pair| character_first(state, pair)) {
            self.note(state, intents, rows);
            if has_role(state, rows[1], Roles::CHARACTER) {
                self.note(state, intents, [rows[1], rows[0]]);
            }
        }
        self.all.sort_unstable_by_key(|near| (near.character, near.rows));
        self.all.reserve_for(self.all.len().max(intents.len()));

        self.kept.clear();
        self.kept.reserve_for(pairs.len());
        self.kept.extend(pairs.iter().filter(|&&pair| {
            let Some([own, other]) = character_first(state, pair) else { return true };
            let row = state.characters.row(state.colliders.owners[own]).expect("it is a character");
            match intents.get(row) {
                _ if has_role(state, other, Roles::CHARACTER) => false,
                None => has_role(state, other, Roles::DYNAMIC),
                Some(intent) => self.is_coupled[row] && !passes(state, intent, other),
            }
        }));
        self.lay_treads(state, intents);
        &self.kept
    }

    fn note(&mut self, state: &State<N, D>, intents: &[Intent<N>], [own, other]: [usize; 2]) {
        let State { bodies, colliders, characters, .. } = state;
        let row = characters.row(colliders.owners[own]).expect("it is a character");
        let is_dynamic = has_role(state, other, Roles::DYNAMIC);
        if let Some(intent) = intents.get(row) {
            self.is_coupled[row] |=
                is_dynamic && !has_role(state, other, Roles::CHARACTER) && !passes(state, intent, other);
        }
        if colliders.sets.of(other) != SolverSet::Moving {
            return;
        }
        let body = bodies.view(colliders.owners[other]);
        let (hot, lane) = (body.hot, body.lane());
        if row < intents.len() {
            let (position, rotation) = (hot.precise_position(lane), body.pose().rotation);
            self.all.push(Neighbour {
                character: row as u32,
                rows: [own as u32, other as u32],
                position,
                rotation,
            });
        } else if !is_dynamic
            && (hot.sleep_time.get(lane) == 0.0
                || hot.velocity.get(lane) != [0.0; N]
                || body.cold.angular_velocity.get(lane) != Floats::ZERO)
        {
            self.reached_sleepers.push(colliders.owners[own]);
        }
    }

    /// A character's sole runs backwards as it walks, as a tank's track does. Friction then holds it on
    /// tilted ground without dragging that along.
    fn lay_treads(&self, state: &mut State<N, D>, intents: &[Intent<N>]) {
        let mut treads = std::mem::take(&mut state.colliders.treads);
        treads.clear();
        treads.reserve_for(intents.len());
        for (intent, _) in intents.iter().zip(self.is_coupled.iter()).filter(|&(_, &is_coupled)| is_coupled) {
            let is_dynamic = |&slot: &u32| has_role(state, state.colliders.pool.row(slot), Roles::DYNAMIC);
            let ground = intent.footing().filter(is_dynamic);
            let velocity = ground.map_or([0.0; N], |_| to_f32(negate(intent.stride_velocity())));
            treads.extend(solid_rows(state, intent.body).map(|row| Tread {
                collider: state.colliders.proxies[row].slot(),
                ground: ground.unwrap_or(NONE),
                velocity,
            }));
        }
        treads.sort_unstable_by_key(|tread| tread.collider);
        state.colliders.treads = treads;
    }
}

#[inline]
fn has_role<const N: usize, D: Geometry<N>>(state: &State<N, D>, row: usize, role: Roles) -> bool {
    state.colliders.pair_filters[row].filter.roles.has(role)
}

/// The rows of a pair that has a character's solid, with that one first.
#[inline]
fn character_first<const N: usize, D: Geometry<N>>(state: &State<N, D>, pair: PairKey) -> Option<[usize; 2]> {
    let [a, b] = pair_key::slots(pair).map(|slot| state.colliders.pool.row(slot));
    [[a, b], [b, a]].into_iter().find(|rows| has_role(state, rows[0], Roles::CHARACTER))
}

/// Whether the solid in a row is one-way, and not what a character stands on.
fn passes<const N: usize, D: Geometry<N>>(state: &State<N, D>, intent: &Intent<N>, row: usize) -> bool {
    let slot = state.colliders.proxies[row].slot();
    state.colliders.surfaces.get(slot).one_way.is_some() && intent.footing() != Some(slot)
}
