//! What a thread keeps in order to lead calls: its board, and its way of recruiting helpers.

use std::{cell::Cell, marker::PhantomData, sync::Arc};

use super::{
    board::{Board, Part},
    recruiter::Recruiter,
};
use crate::Threads;

struct Leader {
    board: Arc<Board>,
    recruiter: Recruiter,
    /// How many helpers the open call has asked for, or zero between calls.
    helpers: Cell<usize>,
}

thread_local! {
    /// While a thread is ending this may be gone, and the thread then works alone.
    static LEADER: Leader = {
        let board = Arc::<Board>::default();
        Leader { recruiter: Recruiter::new(board.clone()), board, helpers: Cell::new(0) }
    };
}

/// While one lives, this thread's stages are offered to helpers.
pub struct Call {
    is_outermost: bool,
    /// It closes the call of the thread that opened it.
    on_this_thread: PhantomData<*const ()>,
}

impl Call {
    /// Asks for helpers, unless an outer call has asked for as many, and does not wait for them.
    pub fn open(threads: &Threads, helpers: usize) -> Self {
        let is_outermost = LEADER.try_with(|leader| {
            let asked = leader.helpers.get();
            if helpers > asked {
                leader.helpers.set(helpers);
                leader.board.dismiss();
                leader.recruiter.recruit(threads, helpers);
            }
            asked == 0
        });
        Self { is_outermost: is_outermost == Ok(true), on_this_thread: PhantomData }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if self.is_outermost {
            LEADER.with(|leader| {
                leader.helpers.set(0);
                leader.recruiter.cancel();
                leader.board.dismiss();
            });
        }
    }
}

/// Runs a stage with whichever helpers have come.
pub fn lead(part: Part<'_>) {
    LEADER.try_with(|leader| leader.board.lead(part)).unwrap_or_else(|_| part(0));
}
