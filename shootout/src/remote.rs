//! Throng as a contender: a worker process that runs only when it is asked to.

use std::{
    io::{self, BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result};
use serde_json::Value;
use throng_lab::{Contender, Frame};

use crate::{job::Job, worker::Reply};

pub struct Remote {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// Over all frames so far.
    pub serial: Duration,
    pub bytes: usize,
    pub motions: Value,
}

impl Remote {
    /// Returns once the worker has built its input, so that this disturbs no one's turn. It returns `None` if
    /// the worker ends instead, which then prints why.
    pub fn start(worker: &Path, job: &Job) -> Result<Option<Self>> {
        let mut command = Command::new(worker);
        command.arg("work").arg(serde_json::to_string(job)?).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child: Child =
            command.spawn().with_context(|| format!("cannot start {}", worker.display()))?;
        let replies = BufReader::new(child.stdout.take().context("the worker has no output")?);
        let mut remote = Self { child, replies, serial: Duration::ZERO, bytes: 0, motions: Value::Null };
        let is_ready = remote.ask(0).is_ok() && !remote.replies.fill_buf()?.is_empty();
        Ok(is_ready.then(|| {
            remote.collect();
            remote
        }))
    }

    /// The same for a job that the worker must be able to run.
    pub fn require(worker: &Path, job: &Job) -> Result<Self> {
        Self::start(worker, job)?.with_context(|| format!("{} cannot run {job:?}", worker.display()))
    }

    fn ask(&mut self, frames: usize) -> io::Result<()> {
        writeln!(self.child.stdin.as_ref().expect("it is piped"), "{frames}")
    }

    fn collect(&mut self) -> Vec<Frame> {
        let mut line = String::new();
        self.replies.read_line(&mut line).expect("the worker is alive");
        let Reply { frames, serial, bytes, motions } =
            serde_json::from_str(&line).expect("the worker replies");
        (self.serial, self.bytes, self.motions) = (self.serial + serial, bytes, motions);
        frames.into_iter().map(|(time, result)| Frame { time, result }).collect()
    }
}

impl Contender for Remote {
    fn run(&mut self, frames: usize) -> Vec<Frame> {
        self.ask(frames).expect("the worker is alive");
        self.collect()
    }

    fn peak_bytes(&self) -> Option<usize> {
        Some(self.bytes)
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        let _ = self.child.wait();
    }
}

/// Two workers at once. A frame takes as long as their combined throughput allows.
#[cfg(feature = "rivals")]
pub struct Duo(pub [Remote; 2]);

#[cfg(feature = "rivals")]
impl Contender for Duo {
    fn run(&mut self, frames: usize) -> Vec<Frame> {
        self.0.iter_mut().for_each(|remote| remote.ask(frames).expect("the worker is alive"));
        let [first, second] = self.0.each_mut().map(Remote::collect);
        let combine = |(a, b): (Frame, Frame)| Frame {
            time: a.time.mul_f64(b.time.div_duration_f64(a.time + b.time)),
            ..a
        };
        first.into_iter().zip(second).map(combine).collect()
    }
}
