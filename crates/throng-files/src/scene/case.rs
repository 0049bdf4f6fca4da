//! Case-insensitive reading. Every string in a scene file is a key or a name that the format defines, so the
//! whole text can be converted to snake case before it is parsed.

use std::borrow::Cow;

/// Converts `HalfExtents`, `HALF_EXTENTS` and the like to `half_extents`. Line numbers do not change.
pub fn to_snake_case(text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return Cow::Borrowed(text);
    }
    let mut converted = String::with_capacity(text.len());
    let mut last = ' ';
    for letter in text.chars() {
        if letter.is_ascii_uppercase() && last.is_ascii_lowercase() {
            converted.push('_');
        }
        converted.push(letter.to_ascii_lowercase());
        last = letter;
    }
    Cow::Owned(converted)
}

/// Takes an error message about the converted text, and gives the first word that it quotes the spelling that
/// the word has in the original `line`.
pub fn restore_spelling(message: &str, line: &str) -> String {
    let word = message.split('`').nth(1).unwrap_or_default();
    match line.split('"').skip(1).step_by(2).find(|original| to_snake_case(original) == word) {
        Some(original) => message.replacen(&format!("`{word}`"), &format!("`{original}`"), 1),
        None => message.to_owned(),
    }
}
