//! Lays moves out with one in each vector lane, and makes them.
//!
//! A drop is a move in which the piece falls straight down. The board that it falls on is the parent, and the board
//! that it leaves is a child.

mod children;
pub(super) mod drops;

pub(super) use children::{Parent, place_and_clear};
pub(super) use drops::DropVector;
