//! The classes. `d2` and `d3` each compile this folder for their own dimension.

mod body;
mod bulk;
mod collider;
mod drawing;
mod events;
mod handle;
mod joint;
mod particles;
mod queries;
mod saving;
mod shape;
mod store;
mod world;
mod worlds;

use pyo3::{PyClass, prelude::*};

#[allow(unused_imports, reason = "only 3D has properties of its own")]
pub(super) use self::handle::properties;
pub use self::{body::Body, joint::Joint, shape::Shape, world::World};
use self::{
    bulk::Bulk, collider::Collider, particles::Particle, saving::Snapshot, world::Attractor, worlds::Worlds,
};
use super::{
    Angular, AngularRow, Inertia, MODULE, N, NO_ROTATION, Rotation, RotationRow, State, engine,
    engine::World as Engine, figure, more_of_body, more_of_joint, more_of_shape,
};

pub type Vector = crate::values::Floats<N>;

pub fn module(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    fn add<T: PyClass>(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add_class::<T>()?;
        // Pickle finds a class by these. With the second, an error tells `d2.Shape` from `d3.Shape`.
        let class = module.py().get_type::<T>();
        class.setattr("__module__", "throng")?;
        class.setattr("__qualname__", format!("d{N}.{}", class.name()?))
    }
    let module = PyModule::new(py, MODULE)?;
    let classes = [
        add::<Attractor>,
        add::<Body>,
        add::<Bulk>,
        add::<Collider>,
        add::<Joint>,
        add::<Particle>,
        add::<Shape>,
        add::<Snapshot>,
        add::<World>,
        add::<Worlds>,
    ];
    classes.into_iter().try_for_each(|add| add(&module))?;
    Ok(module)
}
