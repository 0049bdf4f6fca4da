//! Scene files on their way in.

use std::{
    path::PathBuf,
    sync::mpsc::{Receiver, Sender, channel},
};

use anyhow::{Context, Result};
use eframe::egui;
use throng_scenes::AnyScene;

pub struct SceneFile {
    pub name: String,
    /// Where it can be read again. A page is never told.
    pub path: Option<PathBuf>,
    pub scene: AnyScene,
}

impl SceneFile {
    pub fn parse(name: String, path: Option<PathBuf>, text: &str) -> Result<Self> {
        Ok(Self { scene: AnyScene::from_json(text).with_context(|| name.clone())?, name, path })
    }

    pub fn read(path: PathBuf) -> Result<Self> {
        let name: String = path.file_name().unwrap_or(path.as_os_str()).display().to_string();
        let text: String = throng_files::text::read(&path, usize::MAX)?;
        Self::parse(name, Some(path), &text)
    }
}

/// Where a dialog or a reader leaves a file when it has one.
#[derive(Clone)]
pub struct Inbox {
    sender: Sender<Result<SceneFile>>,
    context: egui::Context,
}

impl Inbox {
    pub fn new(context: egui::Context) -> (Self, Receiver<Result<SceneFile>>) {
        let (sender, receiver) = channel();
        (Self { sender, context }, receiver)
    }

    pub fn deliver(&self, file: Result<SceneFile>) {
        // It fails only when the playground has closed.
        if self.sender.send(file).is_ok() {
            self.context.request_repaint();
        }
    }
}
