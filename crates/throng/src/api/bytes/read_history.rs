//! From stored records to what steps have left in a state: contacts, overlaps, sleep and events.

use throng_pairs::MAX_BOXES;

use super::{
    super::{Dim, N, Snapshot},
    State,
    records::*,
};
use crate::{
    base::{self, BodyId, Handle, JointId},
    geometry::PartId,
    state::{
        self, ContactKey, History, MotionSample, pair_key,
        validate::{Validity, ensure},
    },
    triggers::SweepHit,
};

pub(super) fn set_solver(
    state: &mut State,
    solver: &Solver,
    kept: &[KeptManifold],
    heap: impl Iterator<Item = u32>,
) -> Validity {
    let measures = [solver.substep, solver.mean_substep];
    ensure!(measures.iter().all(|&measure| measure >= 0.0), "a solver has a time below zero");
    (state.contacts.substep, state.contacts.mean_substep) = (solver.substep, solver.mean_substep);
    if solver.heap_steps_left > 0 {
        state.heaps.set(heap, state.bodies.pool.slot_count());
        state.heaps.steps_left = solver.heap_steps_left;
    }

    ensure!(kept.iter().all(|kept| is_key(kept.colliders, kept.ordinal)), "a kept manifold names no contact");
    let manifolds = kept.iter().map(|&KeptManifold { colliders, ordinal, normal, anchors }| {
        state::KeptManifold { key: ContactKey::new(colliders, ordinal.into()), normal, anchors }
    });
    state.kept_manifolds.renew(kept.len(), manifolds);
    state.kept_manifolds.steps_until_renewal = solver.steps_until_renewal;
    Ok(())
}

fn is_key(colliders: [u32; 2], ordinal: u8) -> bool {
    colliders[0] < colliders[1]
        && (colliders[1] as usize) < MAX_BOXES
        && u32::from(ordinal) < ContactKey::ORDINALS
}

fn check_contacts<'a>(contacts: impl IntoIterator<Item = &'a Contact>) -> Validity {
    for Contact { colliders, ordinal, status, load, .. } in contacts {
        let touches = state::ContactStatus::from(*status) >= state::ContactStatus::Touching;
        ensure!(
            is_key(*colliders, *ordinal) && touches == load.is_some(),
            "the contact of {colliders:?} is malformed"
        );
    }
    Ok(())
}

#[inline]
fn contact(stored: &Contact) -> state::Contact<N, Dim> {
    let apart = state::Contact {
        key: ContactKey::new(stored.colliders, stored.ordinal.into()),
        normal: stored.normal,
        status: stored.status.into(),
        previous_status: stored.previous_status.into(),
        history: History(stored.history),
        ..state::Contact::default()
    };
    let Some(Load { part, point, approach_speed, impulse, warm_start, push_count }) = stored.load else {
        return apart;
    };
    state::Contact {
        part: PartId::from_bits(part),
        point,
        approach_speed,
        impulse,
        impulses: warm_start,
        push_count,
        ..apart
    }
}

pub(super) fn set_contacts(state: &mut State, contacts: &[Contact], events: &Events) -> Validity {
    let exits = &events.collision_exits[..];
    check_contacts(contacts.iter().chain(exits))?;
    let slot_count = state.colliders.pool.slot_count();
    ensure!(
        exits.is_sorted_by(|a, b| a.colliders < b.colliders)
            && exits.iter().all(|exit| (exit.colliders[1] as usize) < slot_count),
        "the collisions that have ended are out of order, or name no colliders"
    );
    state.contacts.set([contacts, exits].map(|list| list.iter().map(contact)));
    state.contacts.is_fresh = events.has_collision_events;
    Ok(())
}

pub(super) fn set_overlaps(state: &mut State, stored: &[Overlaps; 2]) {
    for (own, stored) in [&mut state.overlaps, &mut state.particles.overlaps].into_iter().zip(stored) {
        let lists = [&mut own.live, &mut own.dormant, &mut own.entered, &mut own.exited];
        for (keys, pairs) in
            lists.into_iter().zip([&stored.live, &stored.dormant, &stored.entered, &stored.exited])
        {
            keys.len = pairs.len();
            for (key, &[first, second]) in keys.buffer.room(pairs.len()).iter_mut().zip(pairs) {
                *key = pair_key::new(first, second);
            }
        }
        own.may_have_dormant = stored.may_have_dormant;
    }
}

pub(super) fn set_sleep(
    State { bodies, colliders, sleepers, .. }: &mut State,
    sleep: Sleep,
    asleep: &[Sleeper],
    contacts: &[SleepingContact],
    samples: &[Sample],
) -> Validity {
    let are_below = |slots: &[u32], count: usize| slots.iter().all(|&slot| (slot as usize) < count);
    ensure!(
        sleep.since_search >= 0.0
            && are_below(&sleep.newly_asleep, bodies.pool.slot_count())
            && are_below(&sleep.dirty, colliders.pool.slot_count()),
        "sleep has a time below zero, or names what is not there"
    );
    (sleepers.since_search, sleepers.newly_asleep) = (sleep.since_search, sleep.newly_asleep);
    (sleepers.first_free, sleepers.woken, colliders.dirty) = (sleep.first_free, sleep.woken, sleep.dirty);
    for &Sleeper { body, next_in_island, first_contact } in asleep {
        ensure!(
            bodies.pool.is_live(body) && bodies.pool[body].asleep,
            "body {body} is in an island, but not asleep"
        );
        sleepers.set_links(body, [next_in_island, first_contact]);
    }
    check_contacts(contacts.iter().flat_map(|node| &node.contact))?;
    contacts.iter().for_each(|node| sleepers.push_node(node.contact.as_ref().map(contact), node.next));
    for &Sample { body, velocity, acceleration, is_erratic } in samples {
        ensure!(bodies.pool.is_live(body), "body {body} is still, but not there");
        sleepers.samples.resize(bodies.pool.slot_count(), MotionSample::ZERO);
        sleepers.samples[body as usize] = MotionSample { velocity, acceleration, is_erratic };
    }
    Ok(())
}

pub(super) fn set_events(
    Snapshot { state, halted, sweep_hits, .. }: &mut Snapshot,
    events: &Events,
) -> Validity {
    let slot_counts = [state.colliders.pool.slot_count(), state.particles.pool.slot_count()];
    for (kind, hits) in [&events.trigger_hits, &events.particle_hits].into_iter().enumerate() {
        for &Hit { slots, time, point, normal } in hits {
            ensure!(
                (slots[0] as usize) < slot_counts[0] && (slots[1] as usize) < slot_counts[kind],
                "a hit is on what is not there"
            );
            sweep_hits[kind].push(SweepHit { slots, time, point, normal });
        }
    }

    let broken =
        events.broken_joints.iter().flat_map(|broken| [&broken.joint, &broken.bodies[0], &broken.bodies[1]]);
    let is_handle =
        |&[slot, generation]: &[u32; 2]| (slot as usize) < MAX_BOXES && generation <= Handle::LAST_GENERATION;
    ensure!(broken.chain(&events.halted_bodies).all(is_handle), "an event has a handle that is out of range");
    let world = state.bodies.pool.world();
    let handle = |[slot, generation]: [u32; 2]| Handle { slot, generation, world };
    halted.extend(events.halted_bodies.iter().map(|&body| BodyId(handle(body))));
    for &BrokenJoint { joint, bodies, user_data, force, torque } in &events.broken_joints {
        let (joint, bodies) = (JointId(handle(joint)), bodies.map(|body| BodyId(handle(body))));
        state.joints.broken.push(base::BrokenJoint { joint, user_data, bodies, force, torque });
    }
    Ok(())
}
