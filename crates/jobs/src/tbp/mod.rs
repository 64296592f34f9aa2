//! The Tetris Bot Protocol: any player as a bot, and any bot as a player.

mod bot;
mod client;
mod player;
mod server;

pub use bot::TbpBot;
use client::{TbpClient, TbpOptions};
pub use player::TbpPlayer;
pub use server::serve_tbp;
