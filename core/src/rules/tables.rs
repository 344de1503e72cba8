//! The compiled rules, in which a hash of each phrase leads to its meanings.

use serde::{Deserialize, Serialize};

#[cfg(feature = "host")]
use super::file::{RuleFile, RulesError};
use super::fold::Key;

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// The built-in rules and a user's additions. Only the additions are serialised.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Sorted, each with its entry in `tags`.
    keys: Vec<u32>,
    tags: Vec<u32>,
    /// Four strings a platform.
    platforms: Vec<String>,
    /// Addresses with spaces between them.
    noise_frames: String,
    consent_frames: String,
}

/// How a consent platform is marked up. Each field but the name is a CSS selector list, or empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform<'a> {
    pub name: &'a str,
    pub container: &'a str,
    pub reject: &'a str,
    pub accept: &'a str,
}

impl Rules {
    /// The built-in rules together with those of a user's file.
    #[cfg(feature = "host")]
    pub fn parse(text: &str) -> Result<Self, RulesError> {
        let mut file = RuleFile::default();
        file.read(text)?;
        let (keys, tags) = file.entries.into_iter().map(|(key, tag)| (key, u32::from(tag))).unzip();
        Ok(Self {
            keys,
            tags,
            platforms: file.platforms.into_iter().flatten().collect(),
            noise_frames: file.noise_frames.join(" "),
            consent_frames: file.consent_frames.join(" "),
        })
    }

    /// The known consent platforms, the user's first.
    pub fn platforms(&self) -> impl Iterator<Item = Platform<'_>> {
        let added = self.platforms.as_chunks::<4>().0.iter().map(|fields| fields.each_ref().map(String::as_str));
        added.chain(PLATFORMS.iter().copied()).map(|[name, container, reject, accept]| Platform {
            name,
            container,
            reject,
            accept,
        })
    }

    pub(crate) fn noise_frames(&self) -> impl Iterator<Item = &str> {
        self.noise_frames.split_ascii_whitespace().chain(NOISE_FRAMES.split_ascii_whitespace())
    }

    pub(crate) fn consent_frames(&self) -> impl Iterator<Item = &str> {
        self.consent_frames.split_ascii_whitespace().chain(CONSENT_FRAMES.split_ascii_whitespace())
    }

    /// The bits of every meaning that is stored under this key.
    pub(super) fn meanings(&self, key: Key) -> u64 {
        look_up(KEYS, TAGS, key) | look_up(&self.keys, &self.tags, key)
    }
}

fn look_up<T: Copy + Into<u32>>(keys: &[u32], tags: &[T], key: Key) -> u64 {
    let (wanted, check) = key.entry(0);
    let first = keys.partition_point(|&key| key < wanted);
    let entries = keys[first..].iter().zip(tags.get(first..).unwrap_or_default());
    entries
        .take_while(|(key, _)| **key == wanted)
        .map(|(_, &tag)| tag.into() as u16)
        .filter(|tag| tag & !Key::MEANING == check)
        .fold(0, |bits, tag| bits | 1 << (tag & Key::MEANING))
}
