//! Particles: sand, hordes and water.

use pyo3::{prelude::*, types::PyDict};
use throng::{Error, ParticleId};

use super::{
    Bulk, Engine, N, Vector, World,
    body::{Given, each},
    engine,
    handle::{Id, Ids, handle, properties},
};
use crate::{
    arrays::{Output, rows, spread},
    ids::Tagged,
    options::{Options, build},
    values::Bits,
};

handle! {
    /// A ball that does not turn, and costs far less than a body.
    Particle(ParticleId), Engine::contains_particle, Engine::despawn_particle, |world: &Engine, id| {
        Ok::<_, Error>(format!("radius {} at {:?}", world.particle_radius(id)?, world.particle_position(id)?))
    }
}

properties! { Particle:
    /// The position of its centre.
    position: Vector = Engine::particle_position, set_position = Engine::set_particle_position;
    /// Its velocity.
    velocity: Vector = Engine::particle_velocity, set_velocity = Engine::set_particle_velocity;
    /// Its radius.
    radius: f32 = Engine::particle_radius, set_radius = Engine::set_particle_radius;
    /// Its mass.
    mass: f32 = Engine::particle_mass, set_mass = Engine::set_particle_mass;
    /// The layers that it is in.
    layers: Bits = Engine::particle_layers, set_layers = |world, id, bits| world.set_particle_layers(id, bits.0);
    /// The layers that it meets.
    mask: Bits = Engine::particle_mask, set_mask = |world, id, bits| world.set_particle_mask(id, bits.0);
    /// A whole number of your own, from 0 to 2**64 - 1.
    user_data: u64 = Engine::particle_data, set_user_data = Engine::set_particle_data;
    /// Whether it is water.
    water: bool = Engine::is_water;
    /// Whether it is asleep.
    sleeping: bool = Engine::is_particle_sleeping;
}

fn ids(particles: impl IntoIterator<Item = ParticleId>) -> Output<i64> {
    particles.into_iter().map(ParticleId::to_id).collect()
}

/// Takes the options that are the same for all the particles of one call, and gives a particle of any radius.
fn described(options: &mut Options<'_>) -> PyResult<impl Fn(f32) -> engine::Particle + use<>> {
    let make =
        if options.take("water")? == Some(true) { engine::Particle::water } else { engine::Particle::new };
    let (density, layers, mask) = (options.take("density")?, options.take("layers")?, options.take("mask")?);
    Ok(move |radius| {
        make(radius)
            .density(density.unwrap_or(1.0))
            .layers(layers.map_or(1, |Bits(bits)| bits))
            .mask(mask.map_or(u32::MAX, |Bits(bits)| bits))
    })
}

#[pymethods]
impl World {
    /// Adds a particle at each row of `positions`, and returns their ids.
    ///
    /// Each of the other arrays has a row for each particle, or one for all. The options are `water`,
    /// `density`, `layers` and `mask`.
    #[pyo3(signature = (positions, radii, *, velocities=None, masses=None, user_data=None, **options))]
    fn add_particles(
        &self,
        py: Python<'_>,
        positions: &Bound<'_, PyAny>,
        radii: &Bound<'_, PyAny>,
        velocities: Given<'_, '_>,
        masses: Given<'_, '_>,
        user_data: Given<'_, '_>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Output<i64>> {
        let (particle, positions) =
            (Options::read(options, described)?, rows::<[f32; N]>("positions", positions)?);
        let radii = spread::<f32>("radii", radii, &[positions.len()])?;
        let mut particles: Vec<_> =
            radii.into_iter().zip(positions).map(|(radius, at)| particle(radius).position(at)).collect();
        each(&mut particles, "velocities", velocities, |particle, value: [f32; N]| particle.velocity(value))?;
        each(&mut particles, "masses", masses, engine::Particle::mass)?;
        each(&mut particles, "user data", user_data, engine::Particle::user_data)?;
        self.0.detached(py, |worlds, _| worlds[0].spawn_particles(&particles).map(ids))
    }

    /// Fills the box with these corners with particles, a diameter apart, and returns their ids.
    ///
    /// The options are those of `add_particles`, and `velocity`, `mass` and `user_data`.
    #[pyo3(signature = (least, greatest, radius, **options))]
    fn fill_with_particles(
        &self,
        py: Python<'_>,
        least: Vector,
        greatest: Vector,
        radius: f32,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Output<i64>> {
        let particle = Options::read(options, |options| {
            Ok(build!(options, described(options)?(radius); velocity: Vector, mass: f32, user_data: u64))
        })?;
        self.0.detached(py, |worlds, _| worlds[0].fill_with_particles(least, greatest, &particle).map(ids))
    }

    /// Removes some particles. If one is not in the world, none is removed.
    fn remove_particles(&self, py: Python<'_>, particles: Ids<Particle>) -> PyResult<()> {
        self.0.first(py, |world| world.despawn_particles(&particles.0))
    }

    /// The particle with an id from an array.
    fn particle(this: &Bound<'_, Self>, id: Id<Particle>) -> PyResult<Particle> {
        Particle::find(this, id.0)
    }

    /// The ids of all the particles, in the order of the other arrays. Any step or removal may change that
    /// order.
    fn particle_ids(&self, py: Python<'_>) -> PyResult<Output<i64>> {
        self.0.first(py, |world| Ok(ids(world.particles())))
    }

    /// The positions of some particles, or of all in the order of `particle_ids()`.
    #[pyo3(signature = (particles=None))]
    fn particle_positions(
        &self,
        py: Python<'_>,
        particles: Option<Ids<Particle>>,
    ) -> PyResult<Output<[f32; N]>> {
        match particles {
            Some(particles) => self.read_particles(py, &particles.0, Engine::particle_position),
            None => self.0.first(py, |world| Ok(world.particle_positions().iter().copied().collect())),
        }
    }

    /// The same for their velocities.
    #[pyo3(signature = (particles=None))]
    fn particle_velocities(
        &self,
        py: Python<'_>,
        particles: Option<Ids<Particle>>,
    ) -> PyResult<Output<[f32; N]>> {
        match particles {
            Some(particles) => self.read_particles(py, &particles.0, Engine::particle_velocity),
            None => self.0.first(py, |world| Ok(world.particle_velocities().collect())),
        }
    }

    /// The radii of all the particles.
    fn particle_radii(&self, py: Python<'_>) -> PyResult<Output<f32>> {
        self.0.first(py, |world| Ok(world.particle_radii().collect()))
    }

    /// Which of all the particles are water.
    fn particles_are_water<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, numpy::PyArray1<bool>>> {
        Ok(numpy::PyArray1::from_vec(
            py,
            self.0.first(py, |world| Ok(world.particles_are_water().collect()))?,
        ))
    }

    /// The user data of all the particles.
    fn particle_user_data(&self, py: Python<'_>) -> PyResult<Output<u64>> {
        self.0.first(py, |world| Ok(world.particle_user_data().collect()))
    }

    /// Sets the velocities of all the particles. To drive a crowd, `steer_particles` is much cheaper.
    fn set_particle_velocities(&self, py: Python<'_>, velocities: &Bound<'_, PyAny>) -> PyResult<()> {
        let velocities = self.for_all_particles(velocities)?;
        self.0.first(py, |world| world.write_particle_velocities(&velocities))
    }

    /// Moves each particle's velocity towards the one that it wants, by at most `max_change`. A particle that
    /// is squeezed stops pressing on. Call it before each step.
    fn steer_particles(
        &self,
        py: Python<'_>,
        velocities: &Bound<'_, PyAny>,
        max_change: f32,
    ) -> PyResult<()> {
        let velocities = self.for_all_particles(velocities)?;
        self.0.first(py, |world| world.steer_particles(&velocities, max_change))
    }

    /// The ids of the particles in a layer of the mask that reach into the box with these corners.
    #[pyo3(
        signature = (least, greatest, *, mask=Bits(u32::MAX)),
        text_signature = "($self, least, greatest, *, mask=0xFFFF_FFFF)"
    )]
    fn particles_in_box(
        &self,
        py: Python<'_>,
        least: Vector,
        greatest: Vector,
        mask: Bits,
    ) -> PyResult<Output<i64>> {
        let mut found = Vec::new();
        self.0.first(py, |world| world.particles_in_box(least, greatest, mask.0, &mut found))?;
        Ok(ids(found))
    }

    /// The same for those that reach within a radius of a point.
    #[pyo3(
        signature = (center, radius, *, mask=Bits(u32::MAX)),
        text_signature = "($self, center, radius, *, mask=0xFFFF_FFFF)"
    )]
    fn particles_in_radius(
        &self,
        py: Python<'_>,
        center: Vector,
        radius: f32,
        mask: Bits,
    ) -> PyResult<Output<i64>> {
        let mut found = Vec::new();
        self.0.first(py, |world| world.particles_in_radius(center, radius, mask.0, &mut found))?;
        Ok(ids(found))
    }
}

impl World {
    fn read_particles(
        &self,
        py: Python<'_>,
        ids: &[ParticleId],
        read: fn(&Engine, ParticleId) -> Result<[f32; N], Error>,
    ) -> PyResult<Output<[f32; N]>> {
        Bulk(self.0.clone()).read_each(py, ids, read)
    }

    fn for_all_particles(&self, velocities: &Bound<'_, PyAny>) -> PyResult<Vec<[f32; N]>> {
        spread(
            "velocities",
            velocities,
            &[self.0.first(velocities.py(), |world| Ok(world.particle_count()))?],
        )
    }
}
