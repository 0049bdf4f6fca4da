//! Carrying each contact's impulses and status over from the last step, for warm starting and for events.

use throng_exec::lesser;

use crate::{
    base::{Floats, MIN_TIME_STEP},
    geometry::Geometry,
    state::{Contact, ContactStatus, PairKey, State},
};

/// Carried impulses grow by at most this factor when the time step grows. Those of a very short step are mostly not due
/// to weight, and scaled in full they would throw a stack into the air.
const MAX_IMPULSE_SCALE: f32 = 2.0;

/// The factor that fits the last step's impulses to a step of `dt` seconds: an impulse is a force times the sub-step.
pub(super) fn impulse_scale<const N: usize, D: Geometry<N>>(state: &State<N, D>, dt: f32) -> f32 {
    let h = dt / state.substeps as f32;
    let previous_h = state.contacts.substep;
    if dt >= MIN_TIME_STEP && previous_h > 0.0 { lesser(h / previous_h, MAX_IMPULSE_SCALE) } else { 1.0 }
}

/// Starts a contact for each key, with what the one of that key among `before` has learnt. `scale` fits
/// its impulses to this step's length.
#[inline]
pub(super) fn carry_over<const N: usize, D: Geometry<N>>(
    keys: &[PairKey],
    before: &[Contact<N, D>],
    scale: f32,
    contacts: &mut [Contact<N, D>],
) {
    let mut next: usize = keys.first().map_or(0, |&first| before.partition_point(|old| old.key < first));
    let blank: Contact<N, D> = Contact::default();
    for (contact, &key) in contacts.iter_mut().zip(keys) {
        while before.get(next).is_some_and(|old| old.key < key) {
            next += 1;
        }
        let is_known: bool = before.get(next).is_some_and(|old| old.key == key);
        let old: &Contact<N, D> = if is_known { &before[next] } else { &blank };
        next += usize::from(is_known);
        let scale: f32 = if old.status == ContactStatus::Touching { scale } else { 0.0 };
        let (impulses, load): (D::Impulses, u8) =
            (old.impulses.scaled(scale), old.load * u8::from(old.touches()));
        *contact = Contact {
            key,
            impulses,
            status: ContactStatus::Separated,
            previous_status: old.status,
            load,
            ..blank
        };
    }
}
