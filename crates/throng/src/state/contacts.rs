//! The contacts of the last two steps. Collision events are their difference, worked out when read.

use std::mem;

use throng_exec::Scratch;

use super::{PairKey, pair_key::merge_into};
use crate::{base::Floats, geometry::Geometry};

/// As a share of the slop, a gap that counts as none.
const ROUNDING: f32 = 0.01;

/// The most steps of pushing that a contact remembers.
const MAX_LOAD: u8 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ContactStatus {
    /// Not even their boxes overlap.
    Unpaired,
    /// Only their boxes overlap.
    Separated,
    /// They might have touched, so the solver had them.
    Speculative,
    Touching,
    /// They were put deep inside each other, and are not yet out. Such contacts start each step without
    /// impulses: in a crowd those would build up against each other, and then burst.
    Interpenetrating,
}

/// Two solids whose boxes overlapped in a step.
#[derive(Clone, Copy)]
pub(crate) struct Contact<const N: usize, D: Geometry<N>> {
    /// The lower slot, above the higher.
    pub key: PairKey,
    /// From the first to the second.
    pub normal: [f32; N],
    pub point: [f32; N],
    /// Those of the last sub-step, from which the next step starts.
    pub impulses: D::Impulses,
    pub approach_speed: f32,
    /// Along the normal, over the whole step.
    pub impulse: f32,
    pub status: ContactStatus,
    /// In the step before.
    pub previous_status: ContactStatus,
    /// It has been copied to the sleepers, who now answer for it.
    pub asleep: bool,
    /// Rises with each step in which it pushes, and falls with each in which it does not.
    pub load: u8,
}

impl<const N: usize, D: Geometry<N>> Contact<N, D> {
    #[inline]
    pub fn touches(&self) -> bool {
        self.status >= ContactStatus::Touching
    }

    #[inline]
    pub fn was_touching(&self) -> bool {
        self.previous_status >= ContactStatus::Touching
    }

    /// Ends a step in which it gave `impulse`, and after which it has `separation`.
    #[inline]
    pub fn conclude(&mut self, impulse: f32, separation: f32, slop: f32) {
        let allowance: f32 = if self.was_touching() { slop } else { ROUNDING * slop };
        self.status = self.status.max(if (impulse > 0.0) | (separation <= allowance) {
            ContactStatus::Touching
        } else {
            ContactStatus::Speculative
        });
        self.load = if impulse > 0.0 { MAX_LOAD.min(self.load + 1) } else { self.load.saturating_sub(1) };
        self.impulse = impulse;
        // Its bodies have been halted. It must not pass the overflow on.
        if !(impulse + self.impulses.floats().iter().sum::<f32>() + self.approach_speed).is_finite() {
            (self.impulses, self.impulse, self.approach_speed) = (Floats::ZERO, 0.0, 0.0);
        }
    }
}

impl<const N: usize, D: Geometry<N>> Default for Contact<N, D> {
    fn default() -> Self {
        Self {
            key: 0,
            normal: [0.0; N],
            point: [0.0; N],
            impulses: Floats::ZERO,
            approach_speed: 0.0,
            impulse: 0.0,
            status: ContactStatus::Unpaired,
            previous_status: ContactStatus::Unpaired,
            asleep: false,
            load: 0,
        }
    }
}

/// Both lists are in order of key.
#[derive(Default)]
pub(crate) struct Contacts<const N: usize, D: Geometry<N>> {
    /// This step's, and the one's before.
    buffers: [Scratch<Contact<N, D>>; 2],
    lens: [usize; 2],
    /// The length of the sub-steps that the impulses are for, in seconds.
    pub substep: f32,
    /// Whether the last step got as far as its contacts. If not, nothing entered or exited.
    is_fresh: bool,
}

impl<const N: usize, D: Geometry<N>> Clone for Contacts<N, D> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// The step before is read only for its exits, which are few.
    fn clone_from(&mut self, source: &Self) {
        let [now, before] = &mut self.buffers;
        now.room(source.lens[0]).copy_from_slice(source.now());
        // It is the next step's draft, so it needs the same room.
        let exits: &mut [Contact<N, D>] = before.room(source.lens[0].max(source.lens[1]));
        let exit_count: usize = exits.iter_mut().zip(source.exited()).map(|(to, from)| *to = *from).count();
        (self.lens, self.substep, self.is_fresh) =
            ([source.lens[0], exit_count], source.substep, source.is_fresh);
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
    }

    /// The current contacts, and room for `len` that are to follow them.
    pub fn draft(&mut self, len: usize) -> (&[Contact<N, D>], &mut [Contact<N, D>]) {
        let [now, next] = &mut self.buffers;
        now.room(len);
        self.lens[1] = len;
        (&now[..self.lens[0]], next.room(len))
    }

    /// Makes the draft current.
    pub fn publish(&mut self) {
        self.buffers.swap(0, 1);
        self.lens.swap(0, 1);
        self.is_fresh = true;
    }

    /// Takes back contacts that have woken, given in order of key.
    pub fn revive(&mut self, woken: &[Contact<N, D>]) {
        let mut len: usize = 0;
        for index in 0..mem::take(&mut self.lens[0]) {
            let contact: Contact<N, D> = self.buffers[0][index];
            self.buffers[0][len] = contact;
            len += usize::from(!contact.asleep);
        }
        self.lens[0] = len + woken.len();
        merge_into(self.buffers[0].room(self.lens[0]), woken, |contact| contact.key);
    }

    pub fn shrink_to_fit(&mut self) {
        self.buffers.iter_mut().zip(self.lens).for_each(|(buffer, len)| buffer.shrink_to(len));
    }

    pub fn entered(&self) -> impl Iterator<Item = &Contact<N, D>> {
        self.now().iter().filter(|contact| contact.touches() && !contact.was_touching() && self.is_fresh)
    }

    /// Those that went on touching, and are awake.
    pub fn stayed(&self) -> impl Iterator<Item = &Contact<N, D>> {
        let is_old = |contact: &Contact<N, D>| contact.was_touching() || !self.is_fresh;
        self.now().iter().filter(move |contact| contact.touches() && !contact.asleep && is_old(contact))
    }

    /// Those that ceased to touch, as they last were.
    pub fn exited(&self) -> impl Iterator<Item = &Contact<N, D>> {
        let before: &[Contact<N, D>] = &self.buffers[1][..if self.is_fresh { self.lens[1] } else { 0 }];
        let (now, mut next): (&[Contact<N, D>], usize) = (self.now(), 0);
        before.iter().filter(move |old| {
            let mut goes_on: bool = false;
            while let Some(new) = now.get(next).filter(|new| new.key <= old.key) {
                next += 1;
                if new.key == old.key {
                    goes_on = new.touches();
                    break;
                }
            }
            old.touches() & !old.asleep & !goes_on
        })
    }
}
