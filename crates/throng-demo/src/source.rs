//! What a session is started from.

use std::rc::Rc;

use anyhow::{Context, Result};
use throng_scenes::AnyScene;

use crate::{scene_file::SceneFile, session::Session, setup::Recipe};

#[derive(Clone)]
pub enum Source {
    BuiltIn(Recipe),
    File(Rc<SceneFile>),
}

impl Source {
    /// A name, and a line about it.
    pub fn heading(&self) -> [&str; 2] {
        match self {
            Self::BuiltIn(recipe) => [recipe.scene.name, recipe.scene.about],
            Self::File(file) if file.path.is_some() => [&file.name, "a scene file, which Reset reads again"],
            Self::File(file) => [&file.name, "a scene file"],
        }
    }

    pub fn start(&self) -> Result<Session> {
        match self {
            Self::BuiltIn(Recipe { scene, count, seed }) => {
                // They keep sleep off for the sake of benchmarks, which a game would not.
                let mut scene: AnyScene = scene.make(*count, *seed);
                match &mut scene {
                    AnyScene::D2(scene) => scene.description.sleep = true,
                    AnyScene::D3(scene) => scene.description.sleep = true,
                }
                Session::start(&scene)
            }
            Self::File(file) => Session::start(&file.scene).with_context(|| file.name.clone()),
        }
    }

    /// The same, with a file as it is now.
    pub fn refreshed(&self) -> Result<Self> {
        Ok(match self {
            Self::File(file) if let Some(path) = &file.path => {
                Self::File(Rc::new(SceneFile::read(path.clone())?))
            }
            _ => self.clone(),
        })
    }
}
