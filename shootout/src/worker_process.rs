//! Throng as a contender: a handle to a worker process, which runs frames only when it is asked to.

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

pub struct WorkerProcess {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// The time that the worker's steps have spent in serial code, over all frames so far.
    pub serial: Duration,
    /// The memory that the worker's finder or world holds, as of the last reply.
    pub bytes: usize,
    /// The motions of the bodies in the last reply, if the task is `Watch`.
    pub motions: Value,
}

impl WorkerProcess {
    /// Starts a worker, and waits until it has built its input, so that this disturbs no contender's turn.
    /// Returns `None` if the worker exits instead, in which case it prints why.
    pub fn start(worker: &Path, job: &Job) -> Result<Option<Self>> {
        let mut command = Command::new(worker);
        command.arg("work").arg(serde_json::to_string(job)?).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot start {}", worker.display()))?;
        let replies = BufReader::new(child.stdout.take().context("the worker has no output")?);
        let mut process = Self { child, replies, serial: Duration::ZERO, bytes: 0, motions: Value::Null };
        let is_ready = process.request(0).is_ok() && !process.replies.fill_buf()?.is_empty();
        Ok(is_ready.then(|| {
            process.read_reply();
            process
        }))
    }

    /// Starts a worker, and fails if it cannot run the job.
    pub fn require(worker: &Path, job: &Job) -> Result<Self> {
        Self::start(worker, job)?.with_context(|| format!("{} cannot run {job:?}", worker.display()))
    }

    fn request(&mut self, frames: usize) -> io::Result<()> {
        writeln!(self.child.stdin.as_ref().expect("it is piped"), "{frames}")
    }

    fn read_reply(&mut self) -> Vec<Frame> {
        let mut line = String::new();
        self.replies.read_line(&mut line).expect("the worker is alive");
        let Reply { frames, serial, bytes, motions } =
            serde_json::from_str(&line).expect("the worker replies");
        self.serial += serial;
        self.bytes = bytes;
        self.motions = motions;
        frames.into_iter().map(|(time, result)| Frame { time, result }).collect()
    }
}

impl Contender for WorkerProcess {
    fn run(&mut self, frames: usize) -> Vec<Frame> {
        self.request(frames).expect("the worker is alive");
        self.read_reply()
    }

    fn peak_bytes(&self) -> Option<usize> {
        Some(self.bytes)
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        // Waiting closes the worker's input, which makes it exit.
        let _ = self.child.wait();
    }
}

/// Two workers that run at the same time. If their frames take `a` and `b`, the pair's frame takes
/// `a b / (a + b)`, which is the time per frame at their combined throughput.
#[cfg(feature = "rivals")]
pub struct WorkerPair(pub [WorkerProcess; 2]);

#[cfg(feature = "rivals")]
impl Contender for WorkerPair {
    fn run(&mut self, frames: usize) -> Vec<Frame> {
        self.0.iter_mut().for_each(|process| process.request(frames).expect("the worker is alive"));
        let [first, second] = self.0.each_mut().map(WorkerProcess::read_reply);
        let combine = |(a, b): (Frame, Frame)| Frame {
            time: a.time.mul_f64(b.time.div_duration_f64(a.time + b.time)),
            ..a
        };
        first.into_iter().zip(second).map(combine).collect()
    }
}
