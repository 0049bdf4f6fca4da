//! From stored records to a state: its particles.

use super::{
    super::particle::check_mass,
    State,
    read::{Filling, no_room, refused},
    records::*,
};
use crate::{
    base::{Floats, check},
    math::wide_vector,
    state::{
        self,
        particles::{GRAIN, History, ParticleDef, SleepRecord, WATER, full_contact_radius},
        validate::{Validity, ensure},
    },
};

pub(super) fn add_particles(
    State { particles, .. }: &mut State,
    stored: &[Particle],
    pool: Pool,
    solver: &Solver,
) -> Validity {
    if !stored.is_empty() {
        particles.reserve(stored.len()).map_err(no_room)?;
    }
    let filling = Filling::start(&mut particles.pool, pool, stored.len(), 0)?;
    for (row, particle) in stored.iter().enumerate() {
        let Particle { slot, position, velocity, radius, mass, layers, mask, user_data, .. } = *particle;
        let Particle { is_water, shrunk_radius, crowding, shear, squeeze, .. } = *particle;
        check::size("radius", radius).and(check_mass(mass)).map_err(refused("particle", slot))?;
        let kind = if is_water { WATER } else { GRAIN };
        let full_radius = full_contact_radius(radius, kind);
        let is_sound = shrunk_radius.is_none_or(|shrunk| (0.0..full_radius).contains(&shrunk))
            && shear.is_some() == (particles.settings.friction > 0.0);
        ensure!(is_sound, "particle {slot} has contacts that no step could leave");
        particles.pool.choose(slot)?;
        particles.insert(&ParticleDef { position, velocity, radius, mass, layers, mask, kind, user_data });
        particles.contact_radii.set(row, shrunk_radius.unwrap_or(full_radius), row + 1);
        particles.squeezes[row] = squeeze;
        particles.crowding[row] = crowding;
        shear.into_iter().for_each(|shear| wide_vector::set(&mut particles.shears, row, shear));
    }
    if stored.iter().any(|particle| particle.shrunk_radius.is_some()) {
        particles.contact_radii.store_rows(stored.len());
    }
    filling.finish(&mut particles.pool, |removed| removed.user_data)?;

    particles.make_room_for_sleep();
    for &Particle { slot, sleep, .. } in stored {
        particles.sleep_records[slot as usize] = SleepRecord(sleep);
        particles.sleeping_count += usize::from(particles.is_asleep(slot));
    }
    particles.active_len = solver.active_particles as usize;
    particles.history = History {
        substeps: solver.particle_substeps,
        stiff_substep: solver.particle_stiff_substep,
        sleeping_substep: solver.particle_sleeping_substep,
        wanted_substep: solver.particle_wanted_substep,
        overlap: solver.particle_overlap,
        earlier_overlap: solver.particle_earlier_overlap,
        pushed_mass: solver.particle_pushed_mass,
        closing_speed: solver.particle_closing_speed,
        peak_energy: solver.particle_peak_energy,
        mean_energy: solver.particle_mean_energy,
        jitter_count: solver.particle_jitter_count,
        stray_hits: solver.particle_stray_hits,
        overwrites: solver.particle_overwrites,
        has_newly_placed: solver.has_newly_placed_particles,
        is_growing: solver.has_growing_particles,
    };
    let is_sound = particles.history.measures().iter().all(|&measure| measure >= 0.0)
        && check::substeps(solver.particle_substeps).is_ok();
    ensure!(is_sound, "the particle solver has a time, a speed or a count that is out of range");
    Ok(())
}

pub(super) fn set_impacts(State { particles, colliders, .. }: &mut State, stored: &[Impact]) -> Validity {
    for &Impact { hit: Hit { slots, time, point, normal }, speed } in stored {
        let are_there = (slots[0] as usize) < particles.pool.slot_count()
            && (slots[1] as usize) < colliders.pool.slot_count();
        ensure!(are_there, "an impact is on what is not there");
        ensure!((time + speed + point.length() + normal.length()).is_finite(), "an impact is not finite");
        particles.impacts.push(state::particles::Impact { slots, time, point, normal, speed });
    }
    Ok(())
}
