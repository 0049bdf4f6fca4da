//! Trigger events: what each trigger overlaps.

use super::World;
use crate::{
    base::{ColliderId, Error, Participant, TriggerEvent},
    state::{PairKey, pair_key},
};

/// # Triggers
///
/// These calls describe the end of the last step, and count touching as overlapping. Events are ordered by
/// the trigger's [index](ColliderId::index), and then by the other collider's. Every enter is followed by
/// exactly one exit, whatever ends the overlap. Events that you do not read cost nothing.
impl World {
    /// The overlaps that began in the last step.
    pub fn trigger_enters(&self) -> impl ExactSizeIterator<Item = TriggerEvent> {
        self.state.overlaps.entered.as_slice().iter().map(
            #[inline(always)]
            |&key| self.event(key),
        )
    }

    /// The overlaps that began earlier and went on through the last step.
    pub fn trigger_stays(&self) -> impl ExactSizeIterator<Item = TriggerEvent> {
        self.state.overlaps.stayed().map(
            #[inline(always)]
            |key| self.event(key),
        )
    }

    /// The overlaps that ended in the last step.
    pub fn trigger_exits(&self) -> impl ExactSizeIterator<Item = TriggerEvent> {
        self.state.overlaps.exited.as_slice().iter().map(
            #[inline(always)]
            |&key| self.event(key),
        )
    }

    /// The colliders that overlap a trigger or, for a solid, the triggers that it is in. That is everything
    /// that has entered and not exited, except what has been removed since the last step.
    ///
    /// The first call after a step sorts the overlaps of what is awake. Later calls take logarithmic time.
    pub fn overlapping(&self, collider: ColliderId) -> Result<impl Iterator<Item = Participant>, Error> {
        let partners = self.state.overlaps.partners(self.state.colliders.pool.slot(collider.0)?);
        Ok(partners.map(|slot| self.state.participant(slot)).filter(|partner| !partner.removed))
    }

    #[inline(always)]
    fn event(&self, key: PairKey) -> TriggerEvent {
        let [trigger, other] = pair_key::slots(key);
        TriggerEvent { trigger: self.state.participant(trigger), other: self.state.participant(other) }
    }
}
