use foldhash::HashMap;

/// The positions of some texts. Looking up an incident's ids is a good part of what attributing it
/// costs, so short ones are compared as integers.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    short: HashMap<Packed, u32>,
    others: HashMap<Box<str>, u32>,
}

type Packed = (u64, u64, u8);

/// Four words that overlap cover any length from 4 to 16, without a branch.
#[inline]
fn packed(text: &str) -> Option<Packed> {
    let last = text.len().checked_sub(4).filter(|&last| last <= 12)?;
    let word =
        |at: usize| Some(u64::from(u32::from_le_bytes(*text.as_bytes().get(at..)?.first_chunk()?)));
    let inward = text.len() / 8 * 4;
    Some((word(0)? << 32 | word(inward)?, word(last)? << 32 | word(last - inward)?, last as u8))
}

impl Symbols {
    /// The position of a text. If it was given twice, the later one.
    #[inline(always)]
    pub fn position(&self, text: &str) -> Option<u32> {
        match packed(text) {
            Some(key) => self.short.get(&key).copied(),
            None => self.others.get(text).copied(),
        }
    }
}

impl<T: AsRef<str>> FromIterator<T> for Symbols {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut symbols = Self::default();
        for (text, position) in texts.into_iter().zip(0..) {
            match packed(text.as_ref()) {
                Some(key) => symbols.short.insert(key, position),
                None => symbols.others.insert(text.as_ref().into(), position),
            };
        }
        symbols
    }
}

#[cfg(test)]
mod tests {
    use super::Symbols;

    #[test]
    fn every_byte_and_the_length_tell_texts_apart() {
        let with_one_changed = |length: usize| {
            (0..=length)
                .map(move |at| (0..length).map(|own| if own == at { 'b' } else { 'a' }).collect())
        };
        let texts: Vec<String> = (0..20).flat_map(with_one_changed).collect();
        let symbols: Symbols = texts.iter().collect();
        assert!(texts.iter().zip(0..).all(|(text, at)| symbols.position(text) == Some(at)));
        assert_eq!(symbols.position("abab"), None);
    }
}
