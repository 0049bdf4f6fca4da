//! Letter case. Every word of a scene file is a key or a name of ours, so all of its text can be folded.

use std::borrow::Cow;

/// The text with `HalfExtents`, `HALF_EXTENTS` and the like as `half_extents`. Lines stay where they were.
pub fn folded(text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return Cow::Borrowed(text);
    }
    let mut folded = String::with_capacity(text.len());
    let mut last = ' ';
    for letter in text.chars() {
        if letter.is_ascii_uppercase() && last.is_ascii_lowercase() {
            folded.push('_');
        }
        folded.push(letter.to_ascii_lowercase());
        last = letter;
    }
    Cow::Owned(folded)
}

/// A message about the folded text, with the first word that it quotes spelled as on `line`.
pub fn respelled(message: &str, line: &str) -> String {
    let word = message.split('`').nth(1).unwrap_or_default();
    match line.split('"').skip(1).step_by(2).find(|own| folded(own) == word) {
        Some(own) => message.replacen(&format!("`{word}`"), &format!("`{own}`"), 1),
        None => message.to_owned(),
    }
}
