//! Serving a folder to this machine alone.

use std::{
    fs::{self, File},
    net::Ipv4Addr,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, ResponseBox, Server};

/// The last two give the page a finer clock. It works without them.
const HEADERS: [(&str, &str); 3] = [
    ("Cache-Control", "no-cache"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Embedder-Policy", "require-corp"),
];

/// Prints the address, and runs until it is stopped.
pub fn folder(folder: &Path, port: u16) -> Result<()> {
    let server: Server = Server::http((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| anyhow!("cannot listen on port {port}: {error}; --port takes another"))?;
    println!("Open http://{}/ in a browser. Ctrl+C stops the server.", server.server_addr());
    for request in server.incoming_requests() {
        let missing = || Response::from_string("not found").with_status_code(404).boxed();
        let response: ResponseBox = file(folder, request.url()).unwrap_or_else(missing);
        if let Err(error) = request.respond(response) {
            eprintln!("warning: {error}");
        }
    }
    Ok(())
}

/// A URL is compared with the names in the folder, and never made into a path.
fn file(folder: &Path, url: &str) -> Option<ResponseBox> {
    let name: &str = url.split('?').next()?.strip_prefix('/')?;
    let name: &str = if name.is_empty() { "index.html" } else { name };
    let path: PathBuf = fs::read_dir(folder).ok()?.flatten().find(|entry| entry.file_name() == name)?.path();
    let kind: &str = match path.extension()?.to_str()? {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript",
        "wasm" => "application/wasm",
        _ => return None,
    };
    let mut response: Response<File> = Response::from_file(File::open(path).ok()?);
    for (key, value) in HEADERS.into_iter().chain([("Content-Type", kind)]) {
        response.add_header(Header::from_bytes(key, value).ok()?);
    }
    Some(response.boxed())
}
