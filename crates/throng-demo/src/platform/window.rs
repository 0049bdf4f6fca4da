//! The playground in a window.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Arg, ArgMatches, Command};
use eframe::egui::{DroppedFile, ViewportBuilder};
use throng::Threads;
use throng_scenes::BuiltIn;

use crate::{
    app::{Launch, Playground},
    scene_file::{Inbox, SceneFile},
    setup::{KEYS, Setup},
};

/// Opens the window, as the command line says.
///
/// # Errors
/// If an argument is bad, or there is no display with OpenGL 3.3.
pub fn run() -> Result<()> {
    let launch: Launch = launch(&command().get_matches())?;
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
    let arguments = KEYS.map(|(key, form, help)| {
        let argument: Arg = Arg::new(key).value_name(form).help(help);
        match key {
            "scene" => argument,
            "paused" => argument.long(key).num_args(0..=1).require_equals(true).default_missing_value("yes"),
            _ => argument.long(key),
        }
    });
    let threads =
        Arg::new("threads").long("threads").value_name("N").value_parser(clap::value_parser!(usize));
    (Command::new("throng-demo").version(env!("CARGO_PKG_VERSION")))
        .about("Throng's playground: every scene live")
        .args(arguments)
        .arg(threads.help("How many threads to use [default: all]"))
}

fn launch(arguments: &ArgMatches) -> Result<Launch> {
    let (mut setup, mut file): (Setup, Option<PathBuf>) = (Setup::default(), None);
    for (key, ..) in KEYS {
        let Some(value) = arguments.get_one::<String>(key) else { continue };
        if key == "scene" && BuiltIn::named(value).is_none() && Path::new(value).exists() {
            let is_resized: bool = arguments.contains_id("count") || arguments.contains_id("seed");
            ensure!(!is_resized, "--count and --seed are for built-in scenes, not for files");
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
    setup.engine.threads.map(threads).transpose()?;
    let host = Host { wants_transcript: std::env::var_os("THRONG_TRANSCRIPT").is_some() };
    Ok(Launch { setup, file, faults: Vec::new(), host })
}

pub(crate) struct Host {
    pub wants_transcript: bool,
}

impl Host {
    /// A window has no address to keep the settings in.
    pub fn share(&mut self, _: Setup, _: bool) {}

    /// A line of standard output a frame, until nobody reads it.
    pub fn publish(&mut self, transcript: &str) {
        self.wants_transcript = writeln!(std::io::stdout(), "{transcript}").is_ok();
    }
}

pub(crate) fn expects_fingers() -> bool {
    false
}

pub(crate) fn max_threads() -> usize {
    Threads::all().count()
}

pub(crate) fn threads(count: usize) -> Result<Threads> {
    Ok(Threads::new(count)?)
}

/// The scene runs on while the dialog is open.
pub(crate) fn ask_for_file(inbox: Inbox) {
    let choice = rfd::AsyncFileDialog::new().set_title("Open a scene file").pick_file();
    std::thread::spawn(move || {
        if let Some(file) = pollster::block_on(choice) {
            inbox.deliver(SceneFile::read(file.path().into()));
        }
    });
}

pub(crate) fn read_dropped_file(file: &dyn DroppedFile, inbox: Inbox) {
    let path = file.path().to_owned();
    std::thread::spawn(move || inbox.deliver(SceneFile::read(path)));
}
