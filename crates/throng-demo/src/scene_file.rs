//! Reading scene files and models, and passing them from a dialog or a background reader to the application.

use std::{
    path::PathBuf,
    sync::mpsc::{Receiver, Sender, channel},
};

use anyhow::{Context, Result};
use eframe::egui;
use throng_scenes::{AnyScene, SceneError};

pub struct SceneFile {
    pub name: String,
    /// The path from which the file can be read again. A browser never reveals one.
    pub path: Option<PathBuf>,
    pub scene: AnyScene,
}

impl SceneFile {
    pub fn read(path: PathBuf) -> Result<Self> {
        let name = path.file_name().unwrap_or(path.as_os_str()).display().to_string();
        let scene = match AnyScene::read(&path) {
            Err(SceneError::Io(error)) => return Err(error.into()),
            scene => scene.with_context(|| name.clone())?,
        };
        Ok(Self { name, path: Some(path), scene })
    }
}

/// Sends a file that has been read to the application, and wakes the application to open it.
#[derive(Clone)]
pub struct FileSender {
    sender: Sender<Result<SceneFile>>,
    context: egui::Context,
}

impl FileSender {
    pub fn new(context: egui::Context) -> (Self, Receiver<Result<SceneFile>>) {
        let (sender, receiver) = channel();
        (Self { sender, context }, receiver)
    }

    pub fn send(&self, file: Result<SceneFile>) {
        // Sending fails only if the playground has closed.
        if self.sender.send(file).is_ok() {
            self.context.request_repaint();
        }
    }
}
