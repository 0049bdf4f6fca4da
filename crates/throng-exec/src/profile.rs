//! Zones, plots and frame marks for the Tracy profiler. Without the `tracy` feature each expands to nothing.

#[cfg(feature = "tracy")]
#[doc(hidden)]
pub use tracy_client;

/// Opens a zone that lasts until the end of the block.
#[cfg(feature = "tracy")]
#[macro_export]
macro_rules! zone {
    ($name:expr) => {
        let _zone = $crate::tracy_client::Client::running()
            .map(|client| client.span($crate::tracy_client::span_location!($name), 0));
    };
}

/// Adds a count to a plot.
#[cfg(feature = "tracy")]
#[macro_export]
macro_rules! plot {
    ($name:literal, $count:expr) => {
        if let Some(client) = $crate::tracy_client::Client::running() {
            client.plot($crate::tracy_client::plot_name!($name), $count as f64);
        }
    };
}

/// Ends a frame of the named series, or without a name the program's main frame.
#[cfg(feature = "tracy")]
#[macro_export]
macro_rules! frame_mark {
    () => {
        if let Some(client) = $crate::tracy_client::Client::running() {
            client.frame_mark();
        }
    };
    ($name:literal) => {
        if let Some(client) = $crate::tracy_client::Client::running() {
            client.secondary_frame_mark($crate::tracy_client::frame_name!($name));
        }
    };
}

/// Does nothing, as the `tracy` feature is off.
#[cfg(not(feature = "tracy"))]
#[macro_export]
macro_rules! zone {
    ($name:expr) => {};
}

/// Does nothing, as the `tracy` feature is off.
#[cfg(not(feature = "tracy"))]
#[macro_export]
macro_rules! plot {
    ($name:literal, $count:expr) => {};
}

/// Does nothing, as the `tracy` feature is off.
#[cfg(not(feature = "tracy"))]
#[macro_export]
macro_rules! frame_mark {
    ($($name:literal)?) => {};
}
