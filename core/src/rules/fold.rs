//! Reduces text to bare words, so that case, accents and punctuation never decide a match.
//!
//! The standard library's Unicode tables would take a tenth of the agent's size, and do not strip accents.

/// No phrase of a rule file is longer than this once folded, in bytes.
pub const LONGEST_PHRASE: usize = 96;
/// The fewest letters of a stem such as `удал*`.
pub const SHORTEST_STEM: usize = 3;

/// The base letters of U+00C0 to U+017F.
const LATIN: &[u8; 192] = b"aaaaaaaceeeeiiiidnooooo ouuuuytsaaaaaaaceeeeiiiidnooooo ouuuuyty\
aaaaaaccccccccddddeeeeeeeeeegggggggghhhhiiiiiiiiiiiijjkkklllllll\
lllnnnnnnnnnoooooooorrrrrrssssssssttttttuuuuuuuuuuuuwwyyyzzzzzzs";

/// A letter's plain lower-case form, `#` for a digit, a space for a separator, and nothing for an accent.
fn plain(letter: char) -> Option<char> {
    let code = u32::from(letter);
    let shifted = |by: u32| char::from_u32(code + by);
    Some(match code {
        _ if digit(letter).is_some() => '#',
        _ if letter.is_ascii_alphabetic() => letter.to_ascii_lowercase(),
        0xAD | 0x300..=0x36F | 0x591..=0x5C7 | 0x640 | 0x64B..=0x65F | 0x93C | 0xA3C => return None,
        0x200B | 0x200D..=0x200F | 0x202A..=0x202E | 0x2060..=0x2069 | 0xFE00..=0xFE0F | 0xFEFF => return None,
        0xC0..=0x17F => char::from(LATIN[code as usize - 0xC0]),
        // Armenian writes its marks of stress, exclamation and question inside the word.
        0x55B | 0x55C | 0x55E => return None,
        0x1EA0..=0x1EB7 => 'a',
        0x18F | 0x259 | 0x1EB8..=0x1EC7 => 'e',
        0x1EC8..=0x1ECB => 'i',
        0x1A0 | 0x1A1 | 0x1ECC..=0x1EE3 => 'o',
        0x1AF | 0x1B0 | 0x1EE4..=0x1EF1 => 'u',
        0x1EF2..=0x1EF9 => 'y',
        0x218 | 0x219 | 0x1E9E => 's',
        0x21A | 0x21B => 't',
        0x386 | 0x3AC => 'α',
        0x388 | 0x3AD => 'ε',
        0x389 | 0x3AE => 'η',
        0x38A | 0x390 | 0x3AA | 0x3AF | 0x3CA => 'ι',
        0x38C | 0x3CC => 'ο',
        0x38E | 0x3AB | 0x3B0 | 0x3CB | 0x3CD => 'υ',
        0x38F | 0x3CE => 'ω',
        0x3C2 => 'σ',
        0x401 | 0x451 => 'е',
        0x391..=0x3A9 | 0x410..=0x42F => return shifted(0x20),
        0x400..=0x40F => return shifted(0x50),
        0x490..=0x4BF | 0x4D0..=0x52F => return char::from_u32(code | 1),
        0x531..=0x556 => return shifted(0x30),
        0x1C90..=0x1CBF => return char::from_u32(code - 0xBC0),
        0xA36 => 'ਸ',
        0xA59 => 'ਖ',
        0xA5B => 'ਜ',
        0x622 | 0x623 | 0x625 => 'ا',
        0x649 | 0x6CC => 'ي',
        0x6A9 => 'ك',
        0xFF21..=0xFF3A | 0xFF41..=0xFF5A => return plain(char::from_u32(code - 0xFEE0)?),
        0..=0xBF
        | 0x2BB
        | 0x2BC
        | 0x60C
        | 0x61B
        | 0x61F
        | 0x964
        | 0x2000..=0x2BFF
        | 0x3000..=0x3004
        | 0x3008..=0x303F
        | 0x30FB => ' ',
        0x55D | 0x589 | 0x104A | 0x104B | 0x1361..=0x1368 | 0x17D4..=0x17D6 => ' ',
        0xE000..=0xF8FF | 0xFE10..=0xFE6F | 0xFF00..=0xFF65 | 0x1F000..=0x1FFFF => ' ',
        _ => letter,
    })
}

/// The value of a Western, Arabic, Persian, Indic, Thai, Burmese, Khmer or full-width digit.
pub fn digit(letter: char) -> Option<u32> {
    if letter.is_ascii() {
        return letter.to_digit(10);
    }
    let code = u32::from(letter);
    [0x660, 0x6F0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xBE6, 0xC66, 0xCE6, 0xD66, 0xE50, 0x1040, 0x17E0, 0xFF10]
        .into_iter()
        .map(|zero| code.wrapping_sub(zero))
        .find(|&value| value < 10)
}

/// The whole numbers in a text, in any script.
pub fn numbers(text: &str) -> impl Iterator<Item = u32> {
    let value = |run: &str| run.chars().filter_map(digit).fold(0u32, |sum, d| sum.saturating_mul(10).saturating_add(d));
    text.split(|letter| digit(letter).is_none()).filter(|run| !run.is_empty()).map(value)
}

/// How much of a word a token that starts with this letter is, in quarters. Scripts that are written without spaces
/// (or, like Korean, with optional ones) are cut into single letters.
pub fn quarters(letter: char) -> u16 {
    match u32::from(letter) {
        0xE00..=0xEFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3040..=0x30FF => 1,
        0x3005..=0xD7FF => 2,
        _ => 4,
    }
}

/// Plain tokens with one space between them. A number becomes `#`.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let (mut last, mut after_lower_case) = (' ', false);
    let stands_alone = |letter: char| letter == '#' || quarters(letter) < 4;
    for written in text.chars() {
        let Some(letter) = plain(written) else { continue };
        // The texts of neighbouring elements often have nothing between them: "PreviousNext".
        if after_lower_case && matches!(written, 'A'..='Z' | 'Α'..='Ω' | 'А'..='Я') {
            last = ' ';
        }
        after_lower_case = matches!(written, 'a'..='z' | 'à'..='ÿ' | 'ά'..='ώ' | 'а'..='я');
        if letter != ' ' && (letter, last) != ('#', '#') {
            if !folded.is_empty() && (last == ' ' || stands_alone(last) || stands_alone(letter)) {
                folded.push(' ');
            }
            folded.push(letter);
            if matches!(written, 'ß' | 'ẞ') {
                folded.push('s');
            }
        }
        last = letter;
    }
    folded
}

/// A running FNV-1a hash. The tables keep 42 bits of it in place of each phrase.
#[derive(Clone, Copy)]
pub struct Key(u64);

impl Key {
    /// Where the phrases that people read start.
    pub const WORDS: Self = Self(0xcbf2_9ce4_8422_2325);
    /// Where the names in markup start.
    pub const NAMES: Self = Self(0x8422_2325_cbf2_9ce4);
    /// Where the names in requests start.
    pub const REQUESTS: Self = Self(0x2325_cbf2_9ce4_8422);
    /// Where the phrases in notes start.
    pub const NOTES: Self = Self(0x9ce4_8422_2325_cbf2);
    /// Where the words in addresses start.
    pub const ADDRESSES: Self = Self(0xe484_2223_25cb_f29c);
    /// Where the literals start.
    pub const LITERALS: Self = Self(0x2223_25cb_f29c_e484);
    /// The bits of a tag that hold its meaning. The others belong to the hash.
    pub const MEANING: u16 = 0x3F;

    pub fn with(self, byte: u8) -> Self {
        Self((self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    }

    /// The key and tag under which a table holds this phrase with this meaning.
    pub fn entry(self, meaning: u8) -> (u32, u16) {
        let mixed = (self.0 ^ (self.0 >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed >> 32) as u32, ((mixed >> 16) as u16 & !Self::MEANING) | u16::from(meaning))
    }
}
