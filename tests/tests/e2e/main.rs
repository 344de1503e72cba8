//! End-to-end tests: the real binary, real Chrome, real servers on loopback.
//! A module per topic, in one program, because linking each on its own is slow.

mod fixtures;
