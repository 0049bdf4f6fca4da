//! What a session is started from: a built-in scene or a file.

use std::rc::Rc;

use anyhow::{Context, Result};
use throng_scenes::AnyScene;

use crate::{scene_file::SceneFile, session::Session, setup::SceneChoice};

#[derive(Clone)]
pub enum Source {
    BuiltIn(SceneChoice),
    File(Rc<SceneFile>),
}

impl Source {
    /// The scene's name and a one-line description.
    pub fn heading(&self) -> [&str; 2] {
        match self {
            Self::BuiltIn(choice) => [choice.scene.name, choice.scene.about],
            Self::File(file) if file.path.is_some() => [&file.name, "a file, which Reset reads again"],
            Self::File(file) => [&file.name, "a file"],
        }
    }

    pub fn start(&self) -> Result<Session> {
        match self {
            Self::BuiltIn(SceneChoice { scene, count, seed }) => {
                // Built-in scenes turn sleep off for the sake of benchmarks. A game would leave it on.
                let mut scene = scene.make(*count, *seed);
                match &mut scene {
                    AnyScene::D2(scene) => scene.description.sleep = true,
                    AnyScene::D3(scene) => scene.description.sleep = true,
                }
                Session::start(&scene)
            }
            Self::File(file) => Session::start(&file.scene).with_context(|| file.name.clone()),
        }
    }

    /// Returns this source, with its file read again if it has a path.
    pub fn refreshed(&self) -> Result<Self> {
        Ok(match self {
            Self::File(file) if let Some(path) = &file.path => {
                Self::File(Rc::new(SceneFile::read(path.clone())?))
            }
            _ => self.clone(),
        })
    }
}
