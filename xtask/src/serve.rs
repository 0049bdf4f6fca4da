//! Serves a folder over HTTP, to this machine alone.

use std::{
    fs::{self, File},
    net::Ipv4Addr,
    path::Path,
};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, ResponseBox, Server};

/// The two cross-origin headers make browsers give the page a finer clock. The page also works without them.
const HEADERS: [(&str, &str); 3] = [
    ("Cache-Control", "no-cache"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Embedder-Policy", "require-corp"),
];

/// Prints the address, and serves until the process is stopped.
pub fn folder(folder: &Path, port: u16) -> Result<()> {
    let server = Server::http((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| anyhow!("cannot listen on port {port}: {error}; --port takes another"))?;
    println!("Open http://{}/ in a browser. Ctrl+C stops the server.", server.server_addr());
    for request in server.incoming_requests() {
        let missing = || Response::from_string("not found").with_status_code(404).boxed();
        let response = file(folder, request.url()).unwrap_or_else(missing);
        if let Err(error) = request.respond(response) {
            eprintln!("warning: {error}");
        }
    }
    Ok(())
}

/// The URL is compared with the names in the folder and never made into a path, so it cannot reach other
/// files.
fn file(folder: &Path, url: &str) -> Option<ResponseBox> {
    let name = url.split('?').next()?.strip_prefix('/')?;
    let name = if name.is_empty() { "index.html" } else { name };
    let path = fs::read_dir(folder).ok()?.flatten().find(|entry| entry.file_name() == name)?.path();
    let content_type = match path.extension()?.to_str()? {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript",
        "wasm" => "application/wasm",
        _ => return None,
    };
    let mut response = Response::from_file(File::open(path).ok()?);
    for (key, value) in HEADERS.into_iter().chain([("Content-Type", content_type)]) {
        response.add_header(Header::from_bytes(key, value).ok()?);
    }
    Some(response.boxed())
}
