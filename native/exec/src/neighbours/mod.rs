//! Resident map output goes from device to device between *neighbours*: an application's executors on
//! one machine.
//!
//! A reader opens a few *links* to each neighbour. A link is a local socket, for the messages in
//! [`wire`], and a *window*: device memory that the neighbour has exported for this link alone. The
//! neighbour's `exchange::server` fills the window with the rows that the [`client`] asked for, and the client
//! copies them out before it asks again.

mod client;
pub mod wire;

pub use client::{Fetch, Neighbours};
