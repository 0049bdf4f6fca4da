//! Carrying each contact's impulses and status over from the last step, for warm starting and for events.

use throng_exec::lesser;

use crate::{
    base::{Floats, MIN_TIME_STEP},
    geometry::Geometry,
    state::{Contact, ContactKey, ContactStatus, State},
};

/// Carried impulses grow by at most this factor when the time step grows. Those of a very short step are
/// mostly not due to weight, and scaled in full they would throw a stack into the air. The limit covers a
/// frame rate that falls from 120 Hz to 30.
const MAX_IMPULSE_SCALE: f32 = 4.5;

/// The factor that fits the last step's impulses to a step of `dt` seconds: an impulse is a force times
/// the length of a sub-step.
pub(super) fn impulse_scale<const N: usize, D: Geometry<N>>(state: &State<N, D>, dt: f32) -> f32 {
    let h = dt / state.substeps as f32;
    let previous_h = state.contacts.substep;
    if dt >= MIN_TIME_STEP && previous_h > 0.0 { lesser(h / previous_h, MAX_IMPULSE_SCALE) } else { 1.0 }
}

/// Starts a contact for each of the `keys`. Both the keys and the `previous` contacts are sorted, so one
/// merge finds what each pair had in the last step. Impulses are kept only if the pair was touching, and are
/// multiplied by `scale`.
#[inline]
pub(super) fn carry_over<const N: usize, D: Geometry<N>>(
    keys: impl Iterator<Item = ContactKey>,
    previous: &[Contact<N, D>],
    scale: f32,
    contacts: &mut [Contact<N, D>],
) {
    let mut keys = keys.peekable();
    let mut next = keys.peek().map_or(0, |&first| previous.partition_point(|old| old.key < first));
    let blank = Contact::<N, D>::default();
    for (contact, key) in contacts.iter_mut().zip(keys) {
        while previous.get(next).is_some_and(|old| old.key < key) {
            next += 1;
        }
        let persists = previous.get(next).is_some_and(|old| old.key == key);
        let old = if persists { &previous[next] } else { &blank };
        next += usize::from(persists);
        let scale = if old.touches() { scale } else { 0.0 };
        *contact = Contact {
            key,
            normal: old.normal,
            impulses: old.impulses.scaled(scale),
            status: ContactStatus::Separated,
            previous_status: old.status,
            history: old.history.carried_over(old.touches()),
            push_count: old.push_count * u8::from(old.touches()),
            ..blank
        };
    }
}
