//! The playground in a web page. The JavaScript that it calls is in web/index.html.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use eframe::egui::DroppedFile;
use throng::Threads;
use throng_scenes::AnyScene;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{File, HtmlCanvasElement, js_sys::Uint8Array};

use crate::{
    app::{Launch, Playground},
    scene_file::{FileSender, SceneFile},
    setup::Setup,
};

/// A page has at most 4 GiB of memory, and a scene needs several times the size of its file.
const MAX_FILE_BYTES: f64 = 64.0 * 1024.0 * 1024.0;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;

    #[wasm_bindgen(js_namespace = throng)]
    fn canvas() -> HtmlCanvasElement;

    #[wasm_bindgen(js_namespace = throng)]
    fn query() -> String;

    #[wasm_bindgen(js_namespace = throng, js_name = setQuery)]
    fn set_query(query: &str);

    #[wasm_bindgen(js_namespace = throng, js_name = setScreenText)]
    fn set_screen_text(screen_text: &str);

    #[wasm_bindgen(js_namespace = throng, js_name = isTouchDevice)]
    pub(crate) fn is_touch_device() -> bool;

    #[wasm_bindgen(js_namespace = throng)]
    fn started();

    #[wasm_bindgen(js_namespace = throng)]
    fn fail(message: &str);
}

/// Starts the playground on the page's canvas, with the settings in its URL.
///
/// # Errors
/// Never. Errors are shown on the page.
pub fn run() -> Result<()> {
    throng_exec::lend_clock(|| Duration::from_secs_f64(milliseconds() / 1e3));
    let (setup, errors) = Setup::from_query(&query());
    let wants_screen_text = form_urlencoded::parse(query().as_bytes()).any(|(key, _)| key == "transcript");
    let launch = Launch { setup, file: None, errors, host: Host { wants_screen_text, shared: None } };
    std::panic::set_hook(Box::new(|panic| fail(&format!("The playground has stopped: it {panic}"))));
    spawn_local(async {
        let options = eframe::WebOptions {
            webgl_context_option: eframe::WebGlContextOption::WebGl2,
            ..Default::default()
        };
        let create: eframe::AppCreator<'_> =
            Box::new(|creation| Ok(Box::new(Playground::new(creation, launch)?)));
        match eframe::WebRunner::new().start(canvas(), options, create).await {
            Ok(()) => started(),
            Err(error) => fail(&format!("The playground cannot start: {}", describe(&error))),
        }
    });
    Ok(())
}

/// The connection to the page that the playground runs in.
pub(crate) struct Host {
    pub wants_screen_text: bool,
    /// The arguments of the last call of [`share`](Self::share), which the URL reflects.
    shared: Option<(Setup, bool)>,
}

impl Host {
    /// Writes the settings to the URL. While a file is open the query is emptied, because it cannot hold the
    /// file and must not name another scene.
    pub fn share(&mut self, setup: Setup, has_file: bool) {
        if self.shared.replace((setup, has_file)) != Some((setup, has_file)) {
            set_query(&if has_file { String::new() } else { setup.to_query() });
        }
    }

    pub fn publish(&mut self, screen_text: &str) {
        set_screen_text(screen_text);
    }
}

/// A page has one thread. More would need HTTP headers that a static host may not send.
pub(crate) fn max_threads() -> usize {
    1
}

pub(crate) fn threads(_: usize) -> Result<Threads> {
    Ok(Threads::single())
}

pub(crate) fn ask_for_file(file_sender: FileSender) {
    spawn_local(async move {
        if let Some(file) = rfd::AsyncFileDialog::new().pick_file().await {
            file_sender.send(read(file.inner()).await);
        }
    });
}

pub(crate) fn read_dropped_file(file: &dyn DroppedFile, file_sender: FileSender) {
    if let Some(file) = file.web_file().cloned() {
        spawn_local(async move { file_sender.send(read(&file).await) });
    }
}

async fn read(file: &File) -> Result<SceneFile> {
    let bytes = async {
        ensure!(file.size() <= MAX_FILE_BYTES, "the file is larger than a page's limit of 64 MiB");
        let buffer = JsFuture::from(file.array_buffer()).await.map_err(|error| anyhow!(describe(&error)))?;
        Ok(Uint8Array::new(&buffer).to_vec())
    };
    let (name, bytes) = (file.name(), bytes.await.with_context(|| format!("cannot read {}", file.name()))?);
    Ok(SceneFile {
        scene: AnyScene::from_bytes(&name, bytes).with_context(|| name.clone())?,
        name,
        path: None,
    })
}

fn describe(error: &JsValue) -> String {
    error.as_string().unwrap_or_else(|| format!("{error:?}"))
}
