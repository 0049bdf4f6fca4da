//! Writing JSON with a line for each setting, body and particle, so that a diff of two scenes is readable.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Serializer, ser::Formatter};

pub fn to_json(scene: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    scene
        .serialize(&mut Serializer::with_formatter(&mut bytes, LineFormatter::default()))
        .expect("it is plain data");
    bytes.push(b'\n');
    String::from_utf8(bytes).expect("JSON is text")
}

#[derive(Default)]
struct LineFormatter {
    /// How many objects are open: 1 at the top level of the scene, and 2 inside a body.
    depth: usize,
    /// Whether the last value was an object in a top-level list, such as a body.
    is_after_item: bool,
    /// Whether the value of the current top-level key is a list that has begun.
    is_in_list: bool,
}

impl Formatter for LineFormatter {
    fn begin_object<W: ?Sized + Write>(&mut self, output: &mut W) -> io::Result<()> {
        self.depth += 1;
        output.write_all(if self.depth == 2 && self.is_in_list { b"\n  {" } else { b"{" })
    }

    fn end_object<W: ?Sized + Write>(&mut self, output: &mut W) -> io::Result<()> {
        self.depth -= 1;
        self.is_after_item = self.depth == 1 && self.is_in_list;
        output.write_all(if self.depth == 0 { b"\n}" } else { b"}" })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, output: &mut W, is_first: bool) -> io::Result<()> {
        (self.is_after_item, self.is_in_list) = (false, self.is_in_list && self.depth > 1);
        output.write_all(match (self.depth, is_first) {
            (1, true) => b"\n ",
            (1, false) => b",\n ",
            (_, true) => b"",
            (_, false) => b", ",
        })
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, output: &mut W) -> io::Result<()> {
        output.write_all(b": ")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, output: &mut W, is_first: bool) -> io::Result<()> {
        self.is_in_list |= self.depth == 1;
        output.write_all(match is_first {
            true => b"",
            false if self.is_after_item => b",",
            false => b", ",
        })
    }
}
