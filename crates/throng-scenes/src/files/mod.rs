//! Opening files. Besides a scene file or a snapshot, that may be a model to use as a level: an OBJ or a glTF
//! file, in metres and with y up.

mod gltf;
mod obj;

use std::path::Path;

use throng::{SNAPSHOT_SIGNATURE, d3::Mesh};
use throng_files::{
    read_bytes,
    scene::Unreadable,
    text::{self, Content},
};

use crate::{AnyScene, SceneError, d3};

/// The most triangles, and the most vertices, that the engine takes in one mesh.
const MAX_COUNT: usize = 1 << 24;

impl AnyScene {
    /// Reads a scene file, a snapshot, or an OBJ or a glTF file as a level. A snapshot is known by its
    /// content.
    pub fn read(path: &Path) -> Result<Self, SceneError> {
        if ModelFormat::of(path).is_some() {
            return Self::decode(path, read_bytes(path).map_err(SceneError::Io)?, path.parent());
        }
        match text::read_unless_signed(path, SNAPSHOT_SIGNATURE).map_err(SceneError::Io)? {
            Content::Text(text) => Self::from_json(&text),
            Content::Binary(bytes) => Self::from_snapshot(&bytes),
        }
    }

    /// The same for the `bytes` of a file that has this `name`, and no folder.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, SceneError> {
        Self::decode(Path::new(name), bytes, None)
    }

    fn decode(name: &Path, bytes: Vec<u8>, folder: Option<&Path>) -> Result<Self, SceneError> {
        match ModelFormat::of(name) {
            _ if bytes.starts_with(SNAPSHOT_SIGNATURE) => Self::from_snapshot(&bytes),
            Some(format) => format.read(bytes, folder).map(Self::D3),
            None => Self::from_json(&text::decode(bytes).map_err(SceneError::Io)?),
        }
    }
}

/// The formats of models, which are known by their files' extensions.
#[derive(Clone, Copy)]
enum ModelFormat {
    Obj,
    Gltf,
}

/// All the triangles of a model.
#[derive(Default)]
struct Soup {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl ModelFormat {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "obj" => Some(Self::Obj),
            "gltf" | "glb" => Some(Self::Gltf),
            _ => None,
        }
    }

    /// A scene of the model in these `bytes`. Any files that it names are in the `folder`.
    fn read(self, bytes: Vec<u8>, folder: Option<&Path>) -> Result<d3::SceneDef, SceneError> {
        let soup = match self {
            Self::Obj => obj::read(bytes),
            Self::Gltf => gltf::read(bytes, folder),
        };
        let checked = soup.and_then(|Soup { vertices, triangles }| {
            Mesh::new(vertices, triangles).map_err(|cause| cause.to_string())
        });
        Ok(d3::level(&checked.map_err(Unreadable::Malformed)?))
    }
}

impl Soup {
    /// Adds some `triangles`, which index their own `vertices`.
    fn add(
        &mut self,
        vertices: impl Iterator<Item = [f32; 3]>,
        triangles: impl Iterator<Item = [u32; 3]>,
    ) -> Result<(), String> {
        let first = self.vertices.len();
        self.vertices.extend(vertices.take(MAX_COUNT + 1));
        let count = self.vertices.len() - first;
        for corners in triangles.take(MAX_COUNT + 1) {
            if let Some(index) = corners.into_iter().find(|&index| index as usize >= count) {
                return Err(format!("an index is out of range: a triangle names vertex {index}, of {count}"));
            }
            self.triangles.push(corners.map(|index| index + first as u32));
        }
        if self.vertices.len().max(self.triangles.len()) > MAX_COUNT {
            return Err(format!("the model has more triangles or vertices than the limit of {MAX_COUNT}"));
        }
        Ok(())
    }
}
