//! A fingerprint of the simulation, for finding where two runs part ways.

use super::{Particles, State, particles::octet};
use crate::{dimension::Dimension, lanes::Floats};

/// Our own, because the standard hashers differ between platforms and releases.
struct Fingerprint(u64);

/// SplitMix64's finaliser (Steele, Lea and Flood, 2014): every bit in affects every bit out.
pub(crate) fn mix(word: u64) -> u64 {
    let mixed: u64 = word.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed: u64 = (mixed ^ mixed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed: u64 = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ mixed >> 31
}

impl Fingerprint {
    fn add(&mut self, word: u64) {
        self.0 = mix(self.0 ^ word);
    }

    fn add_floats(&mut self, value: impl Floats) {
        value.floats().iter().for_each(|float| self.add(float.to_bits().into()));
    }
}

impl<const N: usize, D: Dimension<N>> State<N, D> {
    pub fn hash(&self) -> u64 {
        let mut hash = Fingerprint(N as u64);
        for slot in self.bodies.pool.live_slots() {
            let row: usize = self.bodies.pool.row(slot);
            let ((course, lane), (pack, _)) = (self.bodies.course(row), self.bodies.pack(row));
            hash.add(
                u64::from(slot) << 8
                    | (self.bodies.pool[slot].kind as u64) << 2
                    | u64::from(self.bodies.pool[slot].asleep) << 1
                    | u64::from(self.bodies.pool[slot].enabled),
            );
            hash.add_floats(course.position.get(lane));
            hash.add_floats(pack.rotation.get(lane));
            hash.add_floats(course.velocity.get(lane));
            hash.add_floats(pack.spin.get(lane));
        }
        for keys in
            [&self.overlaps.live, &self.overlaps.dormant, &self.overlaps.entered, &self.overlaps.exited]
        {
            hash.add(keys.len as u64);
            keys.as_slice().iter().for_each(|&key| hash.add(key));
        }
        for contact in self.contacts.now().iter().filter(|contact| contact.touches()) {
            hash.add(contact.key);
            hash.add_floats(contact.impulses);
        }
        let Particles { slots, velocities, overlaps, .. } = &self.particles;
        for (row, &slot) in slots.iter().enumerate() {
            hash.add(slot.into());
            hash.add_floats(self.particles.positions()[row]);
            hash.add_floats(octet::get(velocities, row));
        }
        for (kind, keys) in [&overlaps.live, &overlaps.entered, &overlaps.exited].into_iter().enumerate() {
            keys.as_slice().iter().for_each(|&key| hash.add(key | (kind as u64) << 62));
        }
        hash.0
    }
}
