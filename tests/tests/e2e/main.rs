//! End-to-end tests: the real binary, real Chrome, real servers on loopback.
//! A module per topic, in one program, because linking each on its own is slow.

mod ahead;
mod blocks;
mod chrome;
mod clock;
mod command;
mod data;
mod effects;
mod encodings;
mod extension;
mod fixtures;
mod guard;
mod http;
mod jobs;
mod keeping;
mod leads;
mod limits;
mod lists;
mod memory;
mod obstacles;
mod pace;
mod package;
mod policy;
mod probing;
mod proxy;
mod reach;
mod replay;
mod restraint;
mod reuse;
mod service;
mod session;
mod settling;
mod setup;
mod tiers;
mod tls;
mod triggers;
