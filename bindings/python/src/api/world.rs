//! The world and its settings, blasts and attractors.

use pyo3::{prelude::*, types::PyDict};
use throng::{AttractorId, Error, Method};

use super::{
    Bulk, Engine, N, Vector, engine,
    handle::{handle, properties},
    queries::Filter,
    store::View,
};
use crate::{arrays::Output, errors::invalid, ids::Tagged};

/// Bodies, their colliders and joints, particles, and the events between them.
///
/// The options are any of its properties that can be set, such as `gravity`, which is otherwise zero. Units
/// are metres, kilograms, seconds and radians. Any thread may use a world, and the calls take turns.
#[pyclass(frozen, extends = Bulk, module = "throng")]
pub struct World(pub View);

impl World {
    pub fn of_view(py: Python<'_>, view: View) -> PyResult<Bound<'_, Self>> {
        Bound::new(py, PyClassInitializer::from(Bulk(view.clone())).add_subclass(Self(view)))
    }

    pub fn of(py: Python<'_>, world: Engine, time_step: f32) -> PyResult<Bound<'_, Self>> {
        Self::of_view(py, View::new(vec![world], time_step, false))
    }

    fn call<T>(&self, py: Python<'_>, work: impl FnOnce(&mut Engine, ()) -> Result<T, Error>) -> PyResult<T> {
        self.0.first(py, |world| work(world, ()))
    }
}

/// Gives the world properties that are a getter and a setter of the engine's, of which the getter cannot
/// fail.
macro_rules! settings {
    ($($(#[doc = $doc:literal])* $name:ident: $type:ty $(, $setter:ident)?;)*) => {
        properties! { World: $(
            $(#[doc = $doc])*
            $name: $type = |world, ()| Ok(world.$name()) $(, $setter = |world, (), value| world.$setter(value))?;
        )*}
    };
}

settings! {
    /// The acceleration of every dynamic body and particle.
    gravity: Vector, set_gravity;
    /// The sub-steps in a step, by default 4. No scene should need more, as what needs more effort gets it.
    substeps: u32, set_substeps;
    /// How many of your units make a metre, such as 50 in a world of pixels. It scales only the tolerances.
    length_unit: f32, set_length_unit;
    /// The friction between particles, by default 0. With some, they pile up like sand.
    particle_friction: f32, set_particle_friction;
    /// How particles bounce off each other, by default 0.
    particle_restitution: f32, set_particle_restitution;
    /// The drag on particles.
    particle_damping: f32, set_particle_damping;
    /// The least speed at which a particle's hit on a solid is among the `particle_impacts`. With None, none
    /// is.
    particle_impact_speed: Option<f32>, set_particle_impact_speed;
    /// A factor on the viscosity of water.
    water_viscosity: f32, set_water_viscosity;
    /// A factor on the surface tension of water.
    water_tension: f32, set_water_tension;
    /// The number of bodies.
    body_count: usize;
    /// The number of bodies that are asleep.
    sleeping_body_count: usize;
    /// The number of colliders.
    collider_count: usize;
    /// The number of joints.
    joint_count: usize;
    /// The number of particles.
    particle_count: usize;
    /// The number of particles that are asleep.
    sleeping_particle_count: usize;
}

properties! { World:
    /// Whether what has come to rest falls asleep, and then costs nothing. By default it does.
    sleep: bool = |world, ()| Ok(world.is_sleep_allowed()), set_sleep = |world, (), allowed| {
        world.set_sleep_allowed(allowed);
        Ok(())
    };
    /// How many pairs of bounding boxes may overlap before a step raises TooManyPairsError.
    pair_limit: usize = |world, ()| Ok(world.pair_limit()), set_pair_limit = |world, (), limit| {
        world.set_pair_limit(limit);
        Ok(())
    };
    /// The particles' sub-steps in a step. With None, Throng chooses.
    particle_substeps: Option<u32> = |world, ()| Ok(world.fixed_particle_substeps()), set_particle_substeps = |world, (), count| {
        match count {
            Some(count) => world.set_particle_substeps(count)?,
            None => world.unset_particle_substeps(),
        }
        Ok(())
    };
}

#[pymethods]
impl World {
    #[new]
    #[pyo3(signature = (**options))]
    fn new<'py>(py: Python<'py>, options: Option<&Bound<'py, PyDict>>) -> PyResult<Bound<'py, Self>> {
        let world = Self::of(py, Engine::with_id(crate::ids::next_world()), 1.0 / 60.0)?;
        for (name, value) in options.into_iter().flatten() {
            if !py.get_type::<Self>().hasattr(name.str()?)? {
                return Err(pyo3::exceptions::PyTypeError::new_err(format!(
                    "unexpected keyword argument '{name}'"
                )));
            }
            world.setattr(name.str()?, value)?;
        }
        Ok(world)
    }

    /// The name of the way in which pairs are found. That never changes a result.
    #[getter]
    fn method(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.0.first(py, |world| Ok(world.method().unwrap_or_default().name()))
    }

    #[setter]
    fn set_method(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        let names: Vec<_> = Method::ALL.iter().map(|method| method.name()).collect();
        let method = Method::named(name)
            .ok_or_else(|| invalid(format!("the method must be one of {names:?}, not {name:?}")))?;
        self.0.first(py, |world| {
            world.set_method(method);
            Ok(())
        })
    }

    /// A hash of all that decides the world's future. Within one version, the same calls give the same hash
    /// everywhere.
    fn state_hash(&self, py: Python<'_>) -> PyResult<u64> {
        self.0.detached(py, |worlds, _| Ok(worlds[0].state_hash()))
    }

    /// The seconds that the last step and its stages took, and its counts of work. The stages of small
    /// worlds in a batch are not timed.
    fn stats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (stats, all) = (self.0.first(py, |world| Ok(*world.stats()))?, PyDict::new(py));
        macro_rules! add {
            ($($time:ident),*; $($count:ident),*) => {
                $(all.set_item(concat!(stringify!($time), "_seconds"), stats.times.$time.as_secs_f64())?;)*
                $(all.set_item(stringify!($count), stats.$count)?;)*
            };
        }
        add!(total, integrate, bounds, pairs, shapes, events, solve, tunnelling, characters, particles, sleep;
            threads, moving_bodies, box_pairs, overlaps, contacts, moving_particles, particle_substeps);
        Ok(all)
    }

    /// The ids of the bodies that the last step stopped where they were, as their motion would have overflowed.
    fn halted_bodies(&self, py: Python<'_>) -> PyResult<Output<i64>> {
        self.0.first(py, |world| Ok(world.halted_bodies().iter().map(|body| body.to_id()).collect()))
    }

    /// The ids of the bodies that the last step may have moved. Static and disabled ones are never among them.
    fn moved_bodies(&self, py: Python<'_>) -> PyResult<Output<i64>> {
        self.0.first(py, |world| Ok(world.moved_bodies().map(|pose| pose.body.to_id()).collect()))
    }

    /// Frees the working memory that steps keep, as after a large explosion.
    fn shrink_to_fit(&self, py: Python<'_>) -> PyResult<()> {
        self.0.first(py, |world| {
            world.shrink_to_fit();
            Ok(())
        })
    }

    /// Pushes the bodies and particles within a radius outwards, less so the farther they are. Give either
    /// the `impulse` or the `speed` at the centre. The filter is that of `cast_ray`.
    #[pyo3(signature = (center, radius, *, impulse=None, speed=None, **filter))]
    fn apply_blast(
        &self,
        py: Python<'_>,
        center: Vector,
        radius: f32,
        impulse: Option<f32>,
        speed: Option<f32>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<()> {
        let blast = match (impulse, speed) {
            (Some(impulse), None) => engine::Blast::impulse(center, radius, impulse),
            (None, Some(speed)) => engine::Blast::speed(center, radius, speed),
            _ => return Err(invalid("a blast needs an impulse or a speed, and not both")),
        };
        let filter = Filter::read(filter)?;
        self.0.first(py, |world| world.apply_blast(&blast, filter.get()))
    }

    /// Adds a point that accelerates every dynamic body and particle towards it.
    ///
    /// The acceleration is `strength / distance**2`, and falls to zero inside the radius. If `fading`, it is
    /// `strength` at the point, and fades to zero at the radius.
    #[pyo3(signature = (position, strength, radius, *, fading=false))]
    fn add_attractor(
        this: &Bound<'_, Self>,
        position: Vector,
        strength: f32,
        radius: f32,
        fading: bool,
    ) -> PyResult<Attractor> {
        let id = this
            .get()
            .0
            .first(this.py(), |world| world.add_attractor(&attractor(position, strength, radius, fading)))?;
        Ok(Attractor::new(this.py(), this.as_unbound(), id))
    }

    /// All the attractors.
    #[getter]
    fn attractors(this: &Bound<'_, Self>) -> PyResult<Vec<Attractor>> {
        let ids: Vec<_> = this.get().0.first(this.py(), |world| Ok(world.attractors().collect()))?;
        Ok(ids.into_iter().map(|id| Attractor::new(this.py(), this.as_unbound(), id)).collect())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        self.0.first(py, |world| Ok(format!("<World in {N}D: {}>", contents(world))))
    }
}

pub fn contents(world: &Engine) -> String {
    let (bodies, colliders) = (world.body_count(), world.collider_count());
    format!(
        "bodies {bodies}, colliders {colliders}, joints {}, particles {}",
        world.joint_count(),
        world.particle_count()
    )
}

fn attractor(position: Vector, strength: f32, radius: f32, fading: bool) -> engine::Attractor {
    if fading {
        engine::Attractor::fading(position, strength, radius)
    } else {
        engine::Attractor::inverse_square(position, strength, radius)
    }
}

fn has_attractor(world: &Engine, id: AttractorId) -> bool {
    world.attractors().any(|known| known == id)
}

handle! {
    /// A point that accelerates every dynamic body and particle.
    Attractor(AttractorId), has_attractor, Engine::remove_attractor, |world: &Engine, id| {
        Ok::<_, Error>(String::from(if has_attractor(world, id) { "active" } else { "removed" }))
    }
}

#[pymethods]
impl Attractor {
    /// Moves or changes it. The arguments are those of `World.add_attractor`.
    #[pyo3(signature = (position, strength, radius, *, fading=false))]
    fn set(
        &self,
        py: Python<'_>,
        position: Vector,
        strength: f32,
        radius: f32,
        fading: bool,
    ) -> PyResult<()> {
        self.call(py, |world, id| world.set_attractor(id, &attractor(position, strength, radius, fading)))
    }
}
