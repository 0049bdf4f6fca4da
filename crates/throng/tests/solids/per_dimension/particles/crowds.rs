//! Crowds that chase a point on flat ground.

use super::*;

const CHASER: f32 = 0.3;

/// Returns how many chasers stand within 5 m of their goal after ten seconds, and the sub-steps that they
/// took.
fn chase(substeps: Option<u32>, drive: impl Fn(&mut World, &[[f32; N]])) -> (usize, usize) {
    let mut world = if N == 2 { World::new() } else { world_with_floor().0 };
    substeps.into_iter().for_each(|count| world.set_particle_substeps(count).unwrap());
    let flat =
        |x: f64, y: f64| narrow(if N == 2 { DVec3::new(x, y, 0.0) } else { DVec3::new(x, CHASER.into(), y) });
    let rng = &mut rng(1);
    for index in 0..1600 {
        let [x, y] =
            [index % 40, index / 40].map(|cell| f64::from(cell) * 0.8 - 15.6 + rng.random_range(-0.09..0.09));
        add_particle(&mut world, Particle::new(CHASER).position(flat(x, y)));
    }
    let offset = |at: &[f32; N]| if N == 2 { widen(*at) } else { horizontal(widen(*at)) };
    let mut work = 0;
    for _ in 0..600 {
        let wanted: Vec<_> =
            world.particle_positions().iter().map(|at| narrow(-3.0 * offset(at).normalize())).collect();
        drive(&mut world, &wanted);
        run(&mut world, 1);
        work += world.stats().particle_substeps;
    }
    (world.particle_positions().iter().filter(|at| offset(at).length() < 5.0).count(), work / 600)
}

/// In the densest packing, 252 chasers fit.
#[test]
fn a_steered_crowd_keeps_its_spacing_with_few_substeps() {
    let (count, substeps) = chase(None, |world, wanted| world.steer_particles(wanted, 20.0 * DT).unwrap());
    assert!((215..=262).contains(&count) && substeps <= 7, "{count} in {substeps}");
}

#[test]
fn a_crowd_whose_velocities_are_overwritten_keeps_its_spacing() {
    // In 3D such a crowd climbs over itself, since nothing holds it down.
    for substeps in [None, Some(4)].into_iter().filter(|_| N == 2) {
        let (count, _) = chase(substeps, |world, wanted| world.write_particle_velocities(wanted).unwrap());
        assert!((215..=270).contains(&count), "{substeps:?}: {count}");
    }
}

#[test]
fn steering_accelerates_evenly_and_leaves_a_fall_alone() {
    let mut world = world_with_gravity();
    let id = add_particle(&mut world, particle_at([0.0; N]));
    for step in 1..=30_u8 {
        world.steer_particles(&[xy(3.0, 9.0)], 12.0 * DT).unwrap();
        run(&mut world, 1);
        let time = f32::from(step) * DT;
        assert_close(
            particle_velocity(&world, id),
            widen(xy((12.0 * time).clamp(0.0, 3.0), -GRAVITY * time)),
            1e-4,
        );
    }
}
