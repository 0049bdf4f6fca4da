//! Sorts the functions of a wasm module, so that it compresses better.
//!
//! gzip finds a repeat only within 32 kB. Generic code leaves many functions that are nearly the same, such
//! as the 2D and 3D forms of a stage, but wasm-bindgen orders functions by size, which scatters them.

use std::{collections::HashMap, convert::Infallible};

use anyhow::Result;
use wasm_encoder::{
    CodeSection, FunctionSection, Module,
    reencode::{Error, Reencode},
};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload,
    SectionLimited, TypeRef,
};

/// Returns the module with its functions in the order of their names. The names themselves are dropped.
pub fn sort_by_name(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut module = Module::new();
    Order::by_name(wasm)?.parse_core_module(&mut module, Parser::new(0), wasm)?;
    let sorted = module.finish();
    wasmparser::validate(&sorted)?;
    Ok(sorted)
}

struct Order {
    /// The new index of each function. The imported ones come first, and keep their places.
    new_indices: Vec<u32>,
    imported: usize,
}

impl Order {
    fn by_name(wasm: &[u8]) -> Result<Self> {
        let (mut imported, mut sizes, mut names) = (0, Vec::new(), HashMap::new());
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::ImportSection(section) => {
                    for import in section.into_imports() {
                        imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::CodeSectionEntry(body) => sizes.push(body.range().len()),
                Payload::CustomSection(section) => names.extend(function_names(&section)?),
                _ => {}
            }
        }

        let mut old_indices: Vec<usize> = (0..imported + sizes.len()).collect();
        old_indices[imported..]
            .sort_by_cached_key(|old| (names.get(old).copied().map(family), sizes[old - imported]));
        let mut new_indices = vec![0; old_indices.len()];
        for (new, old) in (0..).zip(old_indices) {
            new_indices[old] = new;
        }
        Ok(Self { new_indices, imported })
    }

    /// Sorts a section that has an item for each function that the module defines.
    fn sorted<'a, T: wasmparser::FromReader<'a>>(
        &self,
        section: SectionLimited<'a, T>,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        for (new, item) in self.new_indices[self.imported..].iter().zip(section) {
            items.push((new, item?));
        }
        items.sort_by_key(|&(new, _)| new);
        Ok(items.into_iter().map(|(_, item)| item).collect())
    }
}

/// The index and name of each function that the section names.
fn function_names<'a>(section: &CustomSectionReader<'a>) -> Result<Vec<(usize, &'a str)>> {
    let mut names = Vec::new();
    if let KnownCustom::Name(parts) = section.as_known() {
        for part in parts {
            if let Name::Function(map) = part? {
                for naming in map {
                    let naming = naming?;
                    names.push((naming.index as usize, naming.name));
                }
            }
        }
    }
    Ok(names)
}

/// What the instances of a generic function share: the name without its hash, and without the digits that
/// tell 2D from 3D.
fn family(name: &str) -> String {
    let is_hash = |text: &str| text.chars().all(|letter| letter.is_ascii_hexdigit());
    let path = name.rsplit_once("::h").filter(|(_, end)| is_hash(end)).map_or(name, |(path, _)| path);
    path.replace(|letter: char| letter.is_ascii_digit(), "")
}

impl Reencode for Order {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.new_indices[old as usize])
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Result<(), Error> {
        for signature in self.sorted(section)? {
            functions.function(signature);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader<'_>,
    ) -> Result<(), Error> {
        self.sorted(section)?.into_iter().try_for_each(|body| self.parse_function_body(code, body))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader<'_>) -> Result<(), Error> {
        Ok(())
    }
}
