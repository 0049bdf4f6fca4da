//! The playground: every scene live, in a window or in a page.

fn main() -> anyhow::Result<()> {
    throng_demo::run()
}
