//! The parts of the scene file that have no dimension.

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error as _},
};
use throng::BodyKind;

use crate::{Scene, SceneError};

/// A body's `kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "they are those of `BodyKind`")]
pub enum Kind {
    Static,
    Kinematic,
    Dynamic,
}

impl From<Kind> for BodyKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Static => Self::Static,
            Kind::Kinematic => Self::Kinematic,
            Kind::Dynamic => Self::Dynamic,
        }
    }
}

/// An attractor's `falloff`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "they are the constructors of `Attractor`")]
pub enum Falloff {
    InverseSquare,
    Fading,
}

impl Scene {
    /// Reads a scene file.
    ///
    /// # Errors
    /// If it is malformed, has an unknown key or is of another version.
    pub fn from_json(text: &str) -> Result<Self, SceneError> {
        /// Read first, so that a newer file is refused for its version and not for its new keys.
        #[derive(Deserialize)]
        #[serde(expecting = "a scene: an object with a version, dimensions and bodies")]
        struct Header {
            version: u64,
            dimensions: Option<u64>,
        }

        match serde_json::from_str(text).map_err(|error| SceneError::Syntax(error.to_string()))? {
            Header { version: 1, dimensions: Some(2) } => parse(text).map(Self::D2),
            Header { version: 1, dimensions: Some(3) } => parse(text).map(Self::D3),
            Header { version: 1, .. } => Err(SceneError::Syntax("`dimensions` must be 2 or 3".into())),
            Header { version, .. } => Err(SceneError::Version(version)),
        }
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, SceneError> {
    let syntax = |error: &dyn std::fmt::Display| SceneError::Syntax(error.to_string());
    let mut json = serde_json::Deserializer::from_str(text);
    let value: T = serde_path_to_error::deserialize(&mut json).map_err(|error| syntax(&error))?;
    json.end().map_err(|error| syntax(&error))?;
    Ok(value)
}

/// An array of `K` numbers. Serde's own takes one that is too long for a syntax error.
pub(crate) fn numbers<'de, D: Deserializer<'de>, const K: usize>(input: D) -> Result<[f32; K], D::Error> {
    let numbers: Vec<f32> = Vec::deserialize(input)?;
    let count: usize = numbers.len();
    numbers.try_into().map_err(|_| D::Error::custom(format_args!("expected {K} numbers, found {count}")))
}

pub(crate) fn not_negative<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    let value = f32::deserialize(input)?;
    let valid: bool = (0.0..=f32::MAX).contains(&value);
    valid
        .then_some(value)
        .ok_or_else(|| D::Error::custom(format_args!("expected zero or more, found {value}")))
}

/// A key's default, as serde wants it.
macro_rules! defaults {
    ($($name:ident: $kind:ty = $value:expr;)*) => {
        $(pub(crate) fn $name() -> $kind { $value })*
    };
}

defaults! {
    yes: bool = true;
    time_step: f32 = 1.0 / 60.0;
    substeps: u32 = 4;
    particle_substeps: u32 = 15;
    one: f32 = 1.0;
    friction: f32 = 0.6;
    layers: u32 = 1;
    mask: u32 = u32::MAX;
}
