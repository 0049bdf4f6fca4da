//! The water of a scene in salva.

use std::array;

use throng_lab::Contender;

use super::{
    N,
    salva::{
        LiquidWorld,
        kernel::CubicSplineKernel,
        math::Vector,
        object::{Boundary, Fluid, interaction_groups::InteractionGroups},
        solver::{DFSPHSolver, IISPHSolver, XSPHViscosity},
    },
    scenes::SceneDef,
    water::Tank,
};

/// The kernel's radius in diameters, as in salva's examples.
const SMOOTHING: f32 = 2.0;

const VISCOSITY: f32 = 0.05;

/// Makes a contender that takes `substeps` steps of salva for each of the scene's. Its solver is DFSPH if it
/// `is_divergence_free`, and otherwise IISPH.
pub fn contender(scene: &SceneDef, is_divergence_free: bool, substeps: u8) -> Box<dyn Contender> {
    let tank = Tank::of(scene);
    let radius = tank.particle_radius;
    let mut world = if is_divergence_free {
        LiquidWorld::new(DFSPHSolver::<CubicSplineKernel, CubicSplineKernel>::new(), radius, SMOOTHING, 1.0)
    } else {
        LiquidWorld::new(IISPHSolver::<CubicSplineKernel, CubicSplineKernel>::new(), radius, SMOOTHING, 1.0)
    };
    let positions = scene.description.particles.iter().map(|particle| particle.position.into());
    let mut fluid = Fluid::new(positions.collect(), radius, 1000.0, InteractionGroups::default());
    // By default a particle stands for only four fifths of its cube, and the water would shrink by the rest.
    fluid.volumes.fill((0..N).fold(1.0, |volume, _| volume * 2.0 * radius));
    fluid.nonpressure_forces.push(Box::new(XSPHViscosity::new(VISCOSITY, 0.0)));
    let fluid = world.add_fluid(fluid);
    world.add_boundary(Boundary::new(wall_particles(&tank), InteractionGroups::default()));

    let (dt, gravity) = (scene.description.time_step / f32::from(substeps), scene.description.gravity.into());
    tank.contender(
        world,
        move |world| (0..substeps).for_each(|_| world.step(dt, &gravity)),
        move |world| world.fluids()[fluid].positions.iter().map(|&position| position.into()).collect(),
    )
}

/// One layer of particles in the floor and in each side of a tank. The lid is left out, which saves salva
/// work.
fn wall_particles(tank: &Tank) -> Vec<Vector<f32>> {
    let diameter = 2.0 * tank.particle_radius;
    let counts: [usize; N] =
        array::from_fn(|axis| ((tank.max[axis] - tank.min[axis]) / diameter).round() as usize + 2);
    let cell_at = |index: usize| -> [usize; N] {
        array::from_fn(|axis| index / counts[..axis].iter().product::<usize>() % counts[axis])
    };
    let is_in_wall =
        |cell: &[usize; N]| (0..N).any(|axis| cell[axis] == 0 || axis != 1 && cell[axis] == counts[axis] - 1);
    let center = |cell: [usize; N]| -> [f32; N] {
        array::from_fn(|axis| tank.min[axis] + (cell[axis] as f32 - 0.5) * diameter)
    };
    (0..counts.iter().product()).map(cell_at).filter(is_in_wall).map(|cell| center(cell).into()).collect()
}
