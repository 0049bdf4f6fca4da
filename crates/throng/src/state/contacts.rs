//! The contacts of the last two steps. Collision events are the difference between the two, computed when
//! they are read.

use std::{iter, mem};

use throng_exec::{Scratch, greater, lesser};

use super::{ContactKey, History, NONE, lazy::Lazy, pair_key::merge_into};
use crate::{
    base::{Floats, Tolerances},
    geometry::{Geometry, PartId},
};

/// The cap on [`Contact::push_count`].
const MAX_PUSH_COUNT: u8 = 40;

/// A contact begins with an impact if it approaches at over this fraction of the restitution threshold.
const IMPACT_SPEED: f32 = 0.25;

/// How close two solids came in a step. The statuses are ordered from the farthest to the closest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ContactStatus {
    /// The bounding boxes did not overlap, so there was no contact.
    Unpaired,
    /// The bounding boxes overlap, but the shapes could not touch during the step.
    Separated,
    /// The shapes might have touched, so the solver had the contact, but they did not.
    Speculative,
    /// The shapes pushed each other, or overlap at the end of the step.
    Touching,
    /// The shapes were put deep inside each other, and are not yet out. Pushing them apart leaves
    /// them no velocity.
    Interpenetrating,
}

/// What is known about two solids whose bounding boxes overlapped in a step. A pair with a level has a
/// contact for each of its manifolds.
#[derive(Clone, Copy)]
pub(crate) struct Contact<const N: usize, D: Geometry<N>> {
    pub key: ContactKey,
    /// If one of the colliders is a level, its piece that is nearest.
    pub part: PartId,
    /// The unit normal, from the first collider to the second. A general pair's search starts from it.
    pub normal: [f32; N],
    pub point: [f32; N],
    /// The impulses of the last sub-step, with which the next step is warm started.
    pub impulses: D::Impulses,
    pub approach_speed: f32,
    /// The total normal impulse over the whole step.
    pub impulse: f32,
    pub status: ContactStatus,
    /// The status in the step before.
    pub previous_status: ContactStatus,
    pub history: History,
    /// Tells a resting load from an impact. It rises with each step in which the contact pushes, and falls
    /// with each in which it does not.
    pub push_count: u8,
}

impl<const N: usize, D: Geometry<N>> Contact<N, D> {
    /// The number of normal impulses, which come before those of friction.
    pub const MAX_POINTS: usize = 2 * (N - 1);

    #[inline]
    pub fn touches(&self) -> bool {
        self.status >= ContactStatus::Touching
    }

    #[inline]
    pub fn was_touching(&self) -> bool {
        self.previous_status >= ContactStatus::Touching
    }

    /// All the `contacts` of one pair as one: that which pushed the hardest, with the impulse of all.
    #[inline]
    pub fn summary(contacts: &[Self]) -> Self {
        if let [only] = contacts { *only } else { Self::summary_of_many(contacts) }
    }

    #[inline(never)]
    fn summary_of_many(contacts: &[Self]) -> Self {
        let rank = |contact: &Self| (contact.touches(), contact.impulse);
        let hardest = contacts
            .iter()
            .fold(&contacts[0], |best, next| if rank(next) > rank(best) { next } else { best });
        let touching = contacts.iter().filter(|contact| contact.touches());
        Self {
            impulse: lesser(touching.clone().map(|contact| contact.impulse).sum(), f32::MAX),
            approach_speed: touching.map(|contact| contact.approach_speed).fold(0.0, greater),
            previous_status: contacts
                .iter()
                .fold(ContactStatus::Unpaired, |status, next| status.max(next.previous_status)),
            ..*hardest
        }
    }

    #[inline(always)]
    pub fn is_of_same_pair(&self, other: &Self) -> bool {
        self.key.pair() == other.key.pair()
    }

    /// The point, as users are told it. Where a body's motion has overflowed, a coordinate may be lost.
    #[inline]
    pub fn finite_point(&self) -> [f32; N] {
        self.point.map(|x| if x.is_finite() { x } else { 0.0 })
    }

    /// The sum of the normal impulses to warm start from.
    #[inline]
    pub fn normal_impulse(&self) -> f32 {
        self.impulses.floats()[..Self::MAX_POINTS].iter().sum()
    }

    /// Records the result of a step: the total normal `impulse`, and the `separation` at the end. A contact
    /// that was touching goes on touching until it is a slop apart, so that its events do not flicker. The
    /// `tolerances` are those for the contact's size, and its approach speed must be up to date.
    #[inline]
    pub fn finish_step(&mut self, impulse: f32, separation: f32, tolerances: &Tolerances) {
        let is_impact = self.approach_speed > IMPACT_SPEED * tolerances.restitution_threshold;
        if is_impact & (impulse > 0.0) & !self.was_touching() {
            self.history.note_impact();
        }
        let tolerance = if self.was_touching() { tolerances.slop } else { tolerances.rounding };
        self.status = self.status.max(if (impulse > 0.0) | (separation <= tolerance) {
            ContactStatus::Touching
        } else {
            ContactStatus::Speculative
        });
        self.push_count = if impulse > 0.0 {
            (MAX_PUSH_COUNT - 1).min(self.push_count) + 1
        } else {
            self.push_count.saturating_sub(1)
        };
        self.impulse = impulse;
        // The bodies' motion has overflowed, and they will be halted. Warm starting must not pass that on to
        // the next step.
        if !(impulse + self.impulses.floats().iter().sum::<f32>() + self.approach_speed).is_finite() {
            self.impulses = Floats::ZERO;
            self.impulse = 0.0;
            self.approach_speed = 0.0;
        }
    }
}

impl<const N: usize, D: Geometry<N>> Default for Contact<N, D> {
    fn default() -> Self {
        Self {
            key: ContactKey(0),
            part: PartId::NONE,
            normal: [0.0; N],
            point: [0.0; N],
            impulses: Floats::ZERO,
            approach_speed: 0.0,
            impulse: 0.0,
            status: ContactStatus::Unpaired,
            previous_status: ContactStatus::Unpaired,
            history: History::default(),
            push_count: 0,
        }
    }
}

/// Two lists of contacts, each sorted by key.
#[derive(Default)]
pub(crate) struct Contacts<const N: usize, D: Geometry<N>> {
    /// The current contacts, and then those of the step before. During a step the second buffer holds the
    /// draft of the next.
    pub(super) buffers: [Scratch<Contact<N, D>>; 2],
    pub(super) lens: [usize; 2],
    /// The length of the sub-steps that the impulses are for, in seconds.
    pub substep: f32,
    /// A running mean of that length, or zero before the first contact. The contacts' stiffness follows it.
    pub mean_substep: f32,
    /// Whether the last step got as far as committing its contacts. If not, no contact entered or exited.
    pub is_fresh: bool,
    by_second: Lazy<SecondSides>,
}

/// For each collider, a list of the touching contacts that have it on their second side. An entry of either
/// vector that names no such contact ends the list, so nothing has to be cleared between steps.
#[derive(Default)]
struct SecondSides {
    /// By slot.
    heads: Vec<u32>,
    /// By contact.
    next: Scratch<u32>,
}

impl<const N: usize, D: Geometry<N>> Clone for Contacts<N, D> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Of the step before, only the contacts that exited are copied. They are few, and nothing else is read
    /// of it.
    fn clone_from(&mut self, source: &Self) {
        let [now, before] = &mut self.buffers;
        now.snug_room(source.lens[0]).copy_from_slice(source.now());
        // This buffer will hold the next step's draft, so it needs room for all the contacts.
        let exits = before.snug_room(source.lens[0].max(source.lens[1]));
        let exit_count = exits.iter_mut().zip(source.exited()).map(|(to, from)| *to = *from).count();
        self.lens = [source.lens[0], exit_count];
        self.substep = source.substep;
        self.mean_substep = source.mean_substep;
        self.is_fresh = source.is_fresh;
        self.by_second.outdate();
    }
}

impl<const N: usize, D: Geometry<N>> Contacts<N, D> {
    #[inline]
    pub fn now(&self) -> &[Contact<N, D>] {
        &self.buffers[0][..self.lens[0]]
    }

    pub fn now_mut(&mut self) -> &mut [Contact<N, D>] {
        &mut self.buffers[0][..self.lens[0]]
    }

    pub fn begin_step(&mut self) {
        self.is_fresh = false;
        self.by_second.outdate();
    }

    /// Returns the current contacts, and room for the `len` contacts that are to replace them.
    pub fn draft(&mut self, len: usize) -> (&[Contact<N, D>], &mut [Contact<N, D>]) {
        let [now, next] = &mut self.buffers;
        now.snug_room(len);
        self.lens[1] = len;
        (&now[..self.lens[0]], next.snug_room(len))
    }

    /// Makes the drafted contacts the current ones.
    pub fn commit_draft(&mut self) {
        self.buffers.swap(0, 1);
        self.lens.swap(0, 1);
        self.is_fresh = true;
    }

    /// Drops the contacts that fell asleep, and merges in those that have `woken`, which are sorted by key.
    pub fn merge_woken(&mut self, woken: &[Contact<N, D>]) {
        let mut len = 0;
        for index in 0..mem::take(&mut self.lens[0]) {
            let contact = self.buffers[0][index];
            self.buffers[0][len] = contact;
            len += usize::from(!contact.history.is_asleep());
        }
        self.lens[0] = len;
        self.merge(woken);
    }

    /// The current contact of a pair or, if it has none, a new one that follows on from the step before.
    pub fn find_or_start(&self, key: ContactKey) -> Contact<N, D> {
        let find = |list: &[Contact<N, D>]| {
            list.binary_search_by_key(&key, |contact| contact.key).map(|index| list[index])
        };
        find(self.now()).unwrap_or_else(|_| {
            let before = find(&self.buffers[1][..self.lens[1]]);
            let previous_status = before.map_or(ContactStatus::Unpaired, |old| old.status);
            Contact { key, previous_status, ..Contact::default() }
        })
    }

    /// Merges in the `added` contacts, which are sorted by key.
    pub fn merge(&mut self, added: &[Contact<N, D>]) {
        self.lens[0] += added.len();
        merge_into(self.buffers[0].room(self.lens[0]), added, |contact| contact.key);
    }

    /// Makes these pairs touch. The `touches` are sorted by key, and each is a pair's first contact. Those
    /// that were new to the step are left in the list.
    pub fn add_touches(&mut self, touches: &mut Vec<Contact<N, D>>) {
        let [now, before] = &mut self.buffers;
        let (mut now, mut before) = (&mut now[..self.lens[0]], &before[..self.lens[1]]);
        touches.retain_mut(|touch| {
            let earlier = now.iter().take_while(|contact| contact.key < touch.key).count();
            now = &mut mem::take(&mut now)[earlier..];
            let count = now.iter().take_while(|contact| contact.is_of_same_pair(touch)).count();
            before = &before[before.iter().take_while(|contact| contact.key < touch.key).count()..];
            let old = before.iter().take_while(|contact| contact.is_of_same_pair(touch));
            touch.previous_status = old.fold(ContactStatus::Unpaired, |status, old| status.max(old.status));
            // The pair may have touched through a contact that it no longer has.
            if count > 0 && !now[..count].iter().any(Contact::touches) {
                now[0] = Contact { key: now[0].key, ..*touch };
            } else if count > 0 {
                now[0].previous_status = now[0].previous_status.max(touch.previous_status);
            }
            count == 0
        });
        self.merge(touches);
    }

    /// Call last in a step. A pair with a level may touch through another contact than it did before, and
    /// must not enter again.
    pub fn link_to_earlier_touches(&mut self) {
        let [now, before] = &mut self.buffers;
        let before = &before[..self.lens[1]];
        for contact in now[..self.lens[0]].iter_mut().filter(|it| it.touches() & !it.was_touching()) {
            let first = before.partition_point(|old| old.key < contact.key.pair());
            if before[first..].iter().take_while(|old| old.is_of_same_pair(contact)).any(Contact::touches) {
                contact.previous_status = ContactStatus::Touching;
            }
        }
    }

    /// The current contacts of a collider that touch and are awake. The first call after a step passes over
    /// all contacts once.
    pub fn touching(&self, collider: u32) -> impl Iterator<Item = &Contact<N, D>> {
        let now = self.now();
        let is_listed = |contact: &Contact<N, D>| contact.touches() & !contact.history.is_asleep();
        let listed = move |index: u32, slot: u32| {
            now.get(index as usize).filter(|&contact| is_listed(contact) && contact.key.slots()[1] == slot)
        };
        let SecondSides { heads, next } = self.by_second.get_or_rebuild(|SecondSides { heads, next }| {
            let next = next.room(now.len());
            for (index, contact) in (0..).zip(now).filter(|(_, contact)| is_listed(contact)) {
                let slot = contact.key.slots()[1] as usize;
                if slot >= heads.len() {
                    heads.resize(slot + 1, NONE);
                }
                let head = mem::replace(&mut heads[slot], index);
                next[index as usize] = if head < index { head } else { NONE };
            }
        });
        let mut index = heads.get(collider as usize).copied().unwrap_or(NONE);
        let as_second = iter::from_fn(move || {
            let contact = listed(index, collider)?;
            index = next[index as usize];
            Some(contact)
        });
        let as_first = now[now.partition_point(|contact| contact.key.slots()[0] < collider)..].iter();
        let as_first = as_first.take_while(move |contact| contact.key.slots()[0] == collider);
        as_second.chain(as_first.filter(move |contact| is_listed(contact)))
    }

    pub fn shrink_to_fit(&mut self) {
        self.by_second = Lazy::default();
        self.buffers.iter_mut().zip(self.lens).for_each(|(buffer, len)| buffer.shrink_to(len));
    }

    /// The [summary](Contact::summary) of each pair that began to touch.
    pub fn entered(&self) -> impl Iterator<Item = Contact<N, D>> {
        let now = if self.is_fresh { self.now() } else { &[] };
        summaries(now, |contact| contact.touches() & !contact.was_touching())
            .filter(|pair| !pair.was_touching())
    }

    /// The pairs that went on touching, and are awake.
    pub fn stayed(&self) -> impl Iterator<Item = Contact<N, D>> {
        let is_old = move |pair: &Contact<N, D>| pair.was_touching() || !self.is_fresh;
        summaries(self.now(), |contact| contact.touches() & !contact.history.is_asleep()).filter(is_old)
    }

    /// The first contact that touched of each pair that ceased to, as it was in the step before.
    pub fn exited(&self) -> impl Iterator<Item = &Contact<N, D>> {
        let mut before = &self.buffers[1][..if self.is_fresh { self.lens[1] } else { 0 }];
        let (now, mut next, mut last_exit) = (self.now(), 0, ContactKey(u64::MAX));
        iter::from_fn(move || {
            loop {
                // The two lists mostly run side by side, and such a run is passed in a tight loop.
                let goes_on = |(old, new): &(&Contact<N, D>, &Contact<N, D>)| {
                    (old.key == new.key) & (new.touches() | !old.touches())
                };
                let run = before.iter().zip(&now[next..]).take_while(goes_on).count();
                let (old, rest) = before[run..].split_first()?;
                (before, next) = (rest, next + run);
                next += now[next..].iter().take_while(|new| new.key <= old.key).count();
                let is_of_pair = |new: &&Contact<N, D>| new.is_of_same_pair(old);
                let (earlier, later) = (now[..next].iter().rev(), now[next..].iter());
                if old.touches() & !old.history.is_asleep() & (old.key.pair() != last_exit)
                    && !earlier
                        .take_while(is_of_pair)
                        .chain(later.take_while(is_of_pair))
                        .any(Contact::touches)
                {
                    last_exit = old.key.pair();
                    return Some(old);
                }
            }
        })
    }
}

/// The [summary](Contact::summary) of each pair that has a contact which `matches`. Few do, so the pairs are
/// told apart only then.
#[inline(always)]
fn summaries<const N: usize, D: Geometry<N>>(
    mut contacts: &[Contact<N, D>],
    matches: impl Fn(&Contact<N, D>) -> bool,
) -> impl Iterator<Item = Contact<N, D>> {
    iter::from_fn(move || {
        let (before, after) = contacts.split_at(contacts.iter().position(&matches)?);
        let is_of_pair = |other: &&Contact<N, D>| other.is_of_same_pair(&after[0]);
        let first = before.len() - before.iter().rev().take_while(is_of_pair).count();
        let (passed, rest) = contacts.split_at(before.len() + after.iter().take_while(is_of_pair).count());
        contacts = rest;
        Some(Contact::summary(&passed[first..]))
    })
}
