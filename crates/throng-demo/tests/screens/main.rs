//! Tests of the playground on real screens: a window under Xvfb, and a page in headless Chromium.
//!
//! They need the programs that docs/playground.md lists, so they run only with `--ignored`.
#![cfg(unix)]

mod page;
mod screen;
mod tour;
mod window;
