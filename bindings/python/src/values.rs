//! Small values on their way between Python and the engine.

use pyo3::{
    exceptions::PyTypeError,
    prelude::*,
    types::{PyString, PyTuple},
};
use throng::{BodyKind, Combine, Freedom, JointAxis, JointKind, Motor, Part, Spring};

use crate::errors::invalid;

/// A vector or a quaternion. It comes from any sequence, and goes out as a tuple.
#[derive(Clone, Copy)]
pub struct Floats<const K: usize>(pub [f32; K]);

impl<const K: usize> FromPyObject<'_, '_> for Floats<K> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        value.extract().map(Self).map_err(|cause| {
            let error = invalid(format!("expected a sequence of {K} numbers, not {}", short_repr(&value)));
            error.set_cause(value.py(), Some(cause));
            error
        })
    }
}

impl<'py, const K: usize> IntoPyObject<'py> for Floats<K> {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        PyTuple::new(py, self.0)
    }
}

impl<const K: usize> From<[f32; K]> for Floats<K> {
    fn from(floats: [f32; K]) -> Self {
        Self(floats)
    }
}

impl<const K: usize> From<Floats<K>> for [f32; K] {
    fn from(floats: Floats<K>) -> Self {
        floats.0
    }
}

/// Layers, one bit for each. A negative number is taken as Python's `~` makes it, so `~2` is all but one.
#[derive(Clone, Copy, IntoPyObject)]
pub struct Bits(pub u32);

impl FromPyObject<'_, '_> for Bits {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match value.extract::<i128>()? {
            bits if matches!(bits >> u32::BITS, 0 | -1) => Ok(Self(bits as u32)),
            bits => Err(invalid(format!("there are 32 layers, and {bits:#b} has more bits"))),
        }
    }
}

impl From<u32> for Bits {
    fn from(bits: u32) -> Self {
        Self(bits)
    }
}

/// Refuses a value that is not of this class of `throng.values`.
fn expect(class: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
    if value.is_instance(&value.py().import("throng.values")?.getattr(class)?)? {
        return Ok(());
    }
    Err(PyTypeError::new_err(format!("expected a throng.{class}, not {}", short_repr(value))))
}

pub fn short_repr(value: &Bound<'_, PyAny>) -> String {
    let repr = value.py().import("reprlib").and_then(|reprlib| reprlib.call_method1("repr", (value,)));
    repr.map_or_else(|_| "that".into(), |repr| repr.to_string())
}

/// Makes one of the classes of `throng.values`.
pub fn make<'py>(
    py: Python<'py>,
    class: &str,
    fields: impl pyo3::call::PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("throng.values")?.call_method1(class, fields)
}

/// An enum of the engine's, which in Python is a string.
#[derive(Clone, Copy)]
pub struct Named<T>(pub T);

pub trait Names: Copy + PartialEq + 'static {
    const WHAT: &str;
    const NAMES: &[(&str, Self)];

    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|known| known.1 == self).map_or("unknown", |known| known.0)
    }
}

impl<T> From<T> for Named<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T: Names> FromPyObject<'_, '_> for Named<T> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let name: String = value.extract()?;
        T::NAMES.iter().find(|known| known.0 == name).map(|known| Self(known.1)).ok_or_else(|| {
            let names: Vec<&str> = T::NAMES.iter().map(|known| known.0).collect();
            invalid(format!("{} must be one of {names:?}, not {name:?}", T::WHAT))
        })
    }
}

impl<'py, T: Names> IntoPyObject<'py> for Named<T> {
    type Target = PyString;
    type Output = Bound<'py, PyString>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(PyString::new(py, self.0.name()))
    }
}

impl Names for BodyKind {
    const WHAT: &str = "a body's kind";
    const NAMES: &[(&str, Self)] = &[
        ("dynamic", Self::Dynamic),
        ("static", Self::Static),
        ("kinematic", Self::Kinematic),
        ("character", Self::Character),
    ];
}

impl Names for Combine {
    const WHAT: &str = "a rule";
    const NAMES: &[(&str, Self)] = &[
        ("geometric_mean", Self::GeometricMean),
        ("average", Self::Average),
        ("max", Self::Max),
        ("multiply", Self::Multiply),
        ("min", Self::Min),
    ];
}

impl Names for JointKind {
    const WHAT: &str = "a joint's kind";
    const NAMES: &[(&str, Self)] = &[
        ("fixed", Self::Fixed),
        ("revolute", Self::Revolute),
        ("prismatic", Self::Prismatic),
        ("distance", Self::Distance),
        ("wheel", Self::Wheel),
        ("spherical", Self::Spherical),
        ("target", Self::Target),
        ("general", Self::General),
        ("ignore", Self::Ignore),
    ];
}

impl Names for JointAxis {
    const WHAT: &str = "an axis";
    const NAMES: &[(&str, Self)] = &[
        ("x", Self::X),
        ("y", Self::Y),
        ("z", Self::Z),
        ("angle", Self::Angle),
        ("swing_y", Self::SwingY),
        ("swing_z", Self::SwingZ),
    ];
}

/// A setting of a joint, which in Python is a dataclass with the same fields.
#[derive(Clone, Copy)]
pub struct Setting<T>(pub T);

impl FromPyObject<'_, '_> for Setting<Spring> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        expect("Spring", &value)?;
        let mut spring =
            Spring::new(value.getattr("frequency")?.extract()?, value.getattr("damping_ratio")?.extract()?);
        spring.rest = value.getattr("rest")?.extract()?;
        Ok(Self(spring))
    }
}

impl FromPyObject<'_, '_> for Setting<Motor> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        expect("Motor", &value)?;
        let max_force = value.getattr("max_force")?.extract()?;
        let speed: Option<f32> = value.getattr("speed")?.extract()?;
        Ok(Self(match value.getattr("position")?.extract()? {
            Some(position) => Motor::position(position, max_force).max_speed(speed.unwrap_or(f32::MAX)),
            None => Motor::speed(speed.unwrap_or(0.0), max_force),
        }))
    }
}

impl FromPyObject<'_, '_> for Setting<Freedom> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        expect("Freedom", &value)?;
        let mut freedom = Freedom::FREE.friction(value.getattr("friction")?.extract()?);
        freedom.limits = value.getattr("limits")?.extract::<Option<Floats<2>>>()?.map(Into::into);
        freedom.spring =
            value.getattr("spring")?.extract::<Option<Setting<Spring>>>()?.map(|spring| spring.0);
        freedom.motor = value.getattr("motor")?.extract::<Option<Setting<Motor>>>()?.map(|motor| motor.0);
        Ok(Self(freedom))
    }
}

macro_rules! into_dataclass {
    ($($type:ident => |$value:ident| $fields:expr;)*) => {$(
        impl<'py> IntoPyObject<'py> for Setting<$type> {
            type Target = PyAny;
            type Output = Bound<'py, PyAny>;
            type Error = PyErr;

            fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
                let $value = self.0;
                make(py, stringify!($type), $fields)
            }
        }
    )*};
}

into_dataclass! {
    Spring => |spring| (spring.frequency, spring.damping_ratio, spring.rest);
    Motor => |motor| (motor.max_force, Some(motor.speed).filter(|&speed| speed < f32::MAX), motor.position);
    Freedom => |own| (own.limits.map(Floats), own.friction, own.spring.map(Setting), own.motor.map(Setting));
}

/// A facet's index, or a cell.
pub fn part<const N: usize>(py: Python<'_>, part: Option<Part<N>>) -> PyResult<Option<Bound<'_, PyAny>>> {
    Ok(match part {
        Some(Part::Facet(index)) => Some(index.into_pyobject(py)?.into_any()),
        Some(Part::Cell(cell)) => Some(PyTuple::new(py, cell)?.into_any()),
        _ => None,
    })
}
