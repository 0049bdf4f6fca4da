//! The playground in a native window.

use std::{io::Write, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Arg, ArgMatches, Command};
use eframe::egui::{DroppedFile, ViewportBuilder};
use throng::Threads;
use throng_scenes::BuiltIn;

use crate::{
    app::{Launch, Playground},
    scene_file::{FileSender, SceneFile},
    setup::{KEYS, Setup},
};

/// Opens the window, with the settings from the command line.
///
/// # Errors
/// If an argument is bad, or there is no display with OpenGL 3.3.
pub fn run() -> Result<()> {
    let launch = launch(&command().get_matches())?;
    let viewport =
        ViewportBuilder::default().with_inner_size([1360.0, 860.0]).with_min_inner_size([340.0, 400.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native(
        "Throng",
        options,
        Box::new(|creation| Ok(Box::new(Playground::new(creation, launch)?))),
    )
    .map_err(|error| anyhow!("{error}"))
    .context("cannot open a window with OpenGL 3.3; `throng run SCENE --png FILE` draws without one")
}

fn command() -> Command {
    let arguments = KEYS.map(|(key, value_name, help)| {
        let argument = Arg::new(key).value_name(value_name).help(help);
        match key {
            "scene" => argument,
            "paused" => argument.long(key).num_args(0..=1).require_equals(true).default_missing_value("yes"),
            _ => argument.long(key),
        }
    });
    let threads =
        Arg::new("threads").long("threads").value_name("N").value_parser(clap::value_parser!(usize));
    Command::new("throng-demo")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Throng's playground: every scene live")
        .args(arguments)
        .arg(threads.help("How many threads to use [default: all]"))
}

fn launch(arguments: &ArgMatches) -> Result<Launch> {
    let mut setup = Setup::default();
    let mut file = None;
    for (key, ..) in KEYS {
        let Some(value) = arguments.get_one::<String>(key) else { continue };
        if key == "scene" && BuiltIn::named(value).is_none() && Path::new(value).exists() {
            let has_count_or_seed = arguments.contains_id("count") || arguments.contains_id("seed");
            ensure!(!has_count_or_seed, "--count and --seed are for built-in scenes, not for files");
            file = Some(value.into());
        } else if key == "scene" {
            setup
                .set(key, value)
                .with_context(|| format!("`{value}` is neither a file nor a built-in scene"))?;
        } else {
            setup.set(key, value)?;
        }
    }
    setup.engine.threads = arguments.get_one("threads").copied();
    // Refuse a bad thread count before the window opens.
    setup.engine.threads.map(threads).transpose()?;
    let host = Host { wants_screen_text: std::env::var_os("THRONG_TRANSCRIPT").is_some() };
    Ok(Launch { setup, file, errors: Vec::new(), host })
}

/// The connection to the process that started the playground.
pub(crate) struct Host {
    pub wants_screen_text: bool,
}

impl Host {
    /// Does nothing, since a window has no URL to keep the settings in.
    pub fn share(&mut self, _: Setup, _: bool) {}

    /// Prints one line for each frame, until standard output is closed.
    pub fn publish(&mut self, screen_text: &str) {
        self.wants_screen_text = writeln!(std::io::stdout(), "{screen_text}").is_ok();
    }
}

pub(crate) fn is_touch_device() -> bool {
    false
}

pub(crate) fn max_threads() -> usize {
    Threads::all().count()
}

pub(crate) fn threads(count: usize) -> Result<Threads> {
    Ok(Threads::new(count)?)
}

/// Opens a file dialog. Another thread waits for it, so that the scene keeps running.
pub(crate) fn ask_for_file(file_sender: FileSender) {
    let choice = rfd::AsyncFileDialog::new().set_title("Open a scene file").pick_file();
    std::thread::spawn(move || {
        if let Some(file) = pollster::block_on(choice) {
            file_sender.send(SceneFile::read(file.path().into()));
        }
    });
}

pub(crate) fn read_dropped_file(file: &dyn DroppedFile, file_sender: FileSender) {
    let path = file.path().to_owned();
    std::thread::spawn(move || file_sender.send(SceneFile::read(path)));
}
