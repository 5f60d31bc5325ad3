//! Resident map output goes from device to device between *neighbours*: an application's executors on
//! one machine.
//!
//! A reader opens a few *links* to each neighbour. A link is a local socket, for the messages in
//! [`wire`], and a *window*: device memory that the neighbour has exported for this link alone. The
//! neighbour's [`server`] fills the window with the rows that the [`client`] asked for, and the client
//! copies them out before it asks again.

mod client;
mod server;
mod wire;

pub use client::{Fetch, Neighbours};
pub use server::listen;
pub use wire::Address;
