//! Reading a text file as editors and spreadsheets save it.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, bail, ensure};

const MAX_BYTES: u64 = 1 << 30;

/// The file's text, from UTF-8 or from UTF-16 with a byte-order mark.
pub fn read(path: &Path) -> Result<String> {
    let read_bytes = || -> Result<Vec<u8>> {
        let (file, mut bytes): (File, Vec<u8>) = (File::open(path)?, Vec::new());
        // A pipe has no length to ask for.
        let fits: bool = file.metadata()?.len() <= MAX_BYTES
            && file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES;
        ensure!(fits, "it is larger than the limit of 1 GiB");
        Ok(bytes)
    };
    read_bytes().and_then(decode).with_context(|| format!("cannot read {}", path.display()))
}

/// The same for bytes that have been read already.
pub fn decode(bytes: Vec<u8>) -> Result<String> {
    let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| -> String {
        String::from_utf16_lossy(&body.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<u16>>())
    };
    Ok(match &bytes[..] {
        [0xFF, 0xFE, body @ ..] => utf16(body, u16::from_le_bytes),
        [0xFE, 0xFF, body @ ..] => utf16(body, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, body @ ..] => String::from_utf8_lossy(body).into_owned(),
        body if body.contains(&0) => bail!("it is not text in UTF-8, or in UTF-16 with a byte-order mark"),
        // Only titles and comments can hold bytes of an older encoding, and they are not used.
        _ => String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
    })
}
