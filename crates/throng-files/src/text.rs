//! Reading text files in the encodings that editors and spreadsheets save.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::{MAX_BYTES, cannot};

/// Limits are checked after each read of this many bytes.
const CHUNK: u64 = 1 << 20;

/// Reads a file in UTF-8, or in UTF-16 with a byte-order mark. Reading stops with an error as soon as the
/// file proves to be too long or not to be text.
pub fn read(path: &Path, max_lines: usize) -> io::Result<String> {
    let read_file = || -> io::Result<String> {
        let file = File::open(path)?;
        check_size(file.metadata()?.len())?;
        read_within_limits(file, max_lines)
    };
    read_file().map_err(cannot("read", path))
}

/// What a file holds.
#[derive(Debug)]
pub enum Content {
    /// Text, as [`read`] gives it.
    Text(String),
    /// All the bytes of a file that begins with the signature.
    Binary(Vec<u8>),
}

/// Reads a file as text, unless it begins with a `signature`. It reads only once, so the file may be a pipe.
pub fn read_unless_signed(path: &Path, signature: &[u8]) -> io::Result<Content> {
    let read_file = || -> io::Result<Content> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        check_size(file.metadata()?.len())?;
        file.by_ref().take(signature.len() as u64).read_to_end(&mut bytes)?;
        if bytes != signature {
            return read_within_limits(bytes.chain(file), usize::MAX).map(Content::Text);
        }
        file.take(MAX_BYTES as u64).read_to_end(&mut bytes)?;
        check_size(bytes.len() as u64).map(|()| Content::Binary(bytes))
    };
    read_file().map_err(cannot("read", path))
}

/// Decodes bytes that are already in memory, as [`read`] would.
pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    read_within_limits(&bytes[..], usize::MAX)
}

/// Reads in chunks and checks the limits after each, because a pipe has no known length and may never end.
fn read_within_limits(mut source: impl Read, max_lines: usize) -> io::Result<String> {
    // The decoder obeys a byte-order mark. It replaces the bytes of legacy encodings that are not valid
    // UTF-8, which can occur only in names and comments.
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let mut text = String::new();
    let mut size = 0;
    let mut line_ends = [0; 2];
    loop {
        let mut bytes = Vec::new();
        let is_last = (source.by_ref().take(CHUNK).read_to_end(&mut bytes)? as u64) < CHUNK;
        size += bytes.len() as u64;
        check_size(size)?;
        let capacity = decoder.max_utf8_buffer_length(bytes.len()).expect("a chunk is far from overflowing");
        let mut part = String::with_capacity(capacity);
        let _ = decoder.decode_to_string(&bytes, &mut part, is_last);
        if part.contains('\0') {
            return Err(invalid_data("it is not text in UTF-8, or in UTF-16 with a byte-order mark".into()));
        }
        for (count, end) in line_ends.iter_mut().zip([b'\n', b'\r']) {
            *count += part.bytes().filter(|&byte| byte == end).count();
            if *count > max_lines {
                return Err(invalid_data(format!("it has more than the limit of {max_lines} lines")));
            }
        }
        text.push_str(&part);
        if is_last {
            return Ok(text);
        }
    }
}

pub(crate) fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_BYTES as u64 {
        Err(invalid_data("it is larger than the limit of 1 GiB".into()))
    } else {
        Ok(())
    }
}

fn invalid_data(reason: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    }

    /// The text is long enough that a chunk ends in the middle of a character.
    #[test]
    fn every_encoding_gives_the_same_text() {
        let plain = format!("time (µs)\r\n1,5\r\n# {}", "🦀".repeat(300_000));
        let marked = format!("\u{FEFF}{plain}");
        let wide = [u16::to_le_bytes, u16::to_be_bytes].map(|order| utf16(&marked, order));
        for bytes in wide.into_iter().chain([plain.clone().into(), marked.into()]) {
            assert!(read_within_limits(&bytes[..], 2).unwrap() == plain);
        }
    }

    #[test]
    fn an_older_encoding_keeps_its_numbers_and_unmarked_utf16_is_refused() {
        assert_eq!(decode(b"caf\xE9,1".into()).unwrap(), "caf\u{FFFD},1");
        let message = decode(utf16("0,0,1,1", u16::to_le_bytes)).unwrap_err().to_string();
        assert!(message.contains("byte-order mark"), "{message}");
    }

    #[test]
    fn an_endless_source_is_refused_after_its_first_chunk() {
        for (byte, expected) in
            [(0, "not text"), (b'\n', "limit of 1000 lines"), (b'\r', "limit of 1000 lines")]
        {
            let mut source = io::repeat(byte).take(u64::MAX);
            let message = read_within_limits(&mut source, 1000).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
            assert_eq!(u64::MAX - source.limit(), CHUNK);
        }
    }
}
