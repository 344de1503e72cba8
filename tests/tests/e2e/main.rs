//! End-to-end tests: the real binary, real Chrome, real servers on loopback.
//! A module per topic, in one program, because linking each on its own is slow.

mod blocks;
mod chrome;
mod fixtures;
mod keeping;
mod limits;
mod obstacles;
mod reach;
mod replay;
mod restraint;
mod settling;
mod triggers;
mod command;
mod http;
mod jobs;
mod proxy;
mod session;
mod tiers;
mod tls;
