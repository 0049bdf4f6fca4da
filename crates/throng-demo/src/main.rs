//! The playground, which runs every scene live, in a native window or in a web page.

fn main() -> anyhow::Result<()> {
    throng_demo::run()
}
