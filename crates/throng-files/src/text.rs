//! Reading a text file as editors and spreadsheets save it.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::{MAX_BYTES, cannot};

/// Limits are checked after each read of this many bytes.
const CHUNK: u64 = 1 << 20;

/// Turns two bytes into a unit of UTF-16.
type ByteOrder = fn([u8; 2]) -> u16;

/// The file's text, from UTF-8 or UTF-16. Reading stops as soon as it shows to be too long, or no text.
pub fn read(path: &Path, max_lines: usize) -> io::Result<String> {
    let read_file = || -> io::Result<String> {
        let file: File = File::open(path)?;
        check_size(file.metadata()?.len())?;
        decode(read_within_limits(file, max_lines)?)
    };
    read_file().map_err(cannot("read", path))
}

/// The text of bytes that have been read already.
pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let mut text: String = match utf16_order(&bytes) {
        Some(unit) => char::decode_utf16(bytes.as_chunks().0.iter().map(|&pair| unit(pair)))
            .map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect(),
        // Only titles and comments can hold bytes of an older encoding, and they are not used.
        None => String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
    };
    check_is_text(text.as_bytes())?;
    text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
    Ok(text)
}

/// A pipe has no length to ask for, and may never end.
fn read_within_limits(mut source: impl Read, max_lines: usize) -> io::Result<Vec<u8>> {
    let (mut bytes, mut line_ends): (Vec<u8>, [usize; 2]) = (Vec::new(), [0; 2]);
    loop {
        let start: usize = bytes.len();
        if source.by_ref().take(CHUNK).read_to_end(&mut bytes)? == 0 {
            return Ok(bytes);
        }
        check_size(bytes.len() as u64)?;
        if utf16_order(&bytes).is_none() {
            check_is_text(&bytes[start..])?;
        }
        for (count, end) in line_ends.iter_mut().zip([b'\n', b'\r']) {
            *count += bytes[start..].iter().filter(|&&byte| byte == end).count();
            if *count > max_lines {
                return Err(refusal(format!("it has more than the limit of {max_lines} lines")));
            }
        }
    }
}

/// From the byte-order mark, or without one from a first letter in ASCII.
fn utf16_order(bytes: &[u8]) -> Option<ByteOrder> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => Some(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

fn check_is_text(utf8: &[u8]) -> io::Result<()> {
    if utf8.contains(&0) { Err(refusal("it is not text in UTF-8 or UTF-16".into())) } else { Ok(()) }
}

pub(crate) fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_BYTES as u64 {
        Err(refusal("it is larger than the limit of 1 GiB".into()))
    } else {
        Ok(())
    }
}

fn refusal(reason: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let plain: &str = "time (µs)\r\n1,5\r\n";
        for text in [plain.to_owned(), format!("\u{FEFF}{plain}")] {
            let wide = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
            for bytes in [text.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
                assert_eq!(read_within_limits(&bytes[..], 2).and_then(decode).unwrap(), plain);
            }
        }
    }

    #[test]
    fn an_endless_source_is_refused_after_its_first_chunk() {
        for (byte, expected) in
            [(0, "not text"), (b'\n', "limit of 1000 lines"), (b'\r', "limit of 1000 lines")]
        {
            let mut source = io::repeat(byte).take(u64::MAX);
            let message: String = read_within_limits(&mut source, 1000).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
            assert_eq!(u64::MAX - source.limit(), CHUNK);
        }
    }
}
