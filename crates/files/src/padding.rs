//! The paddings that other programs write. Java and .NET pad CFB and OFB too, so these know no mode.

use strum::EnumString;

use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Padding {
    None,
    /// Each byte holds the count.
    Pkcs7,
    /// Zeros, and none after a whole block.
    Zero,
    /// Zeros, then the count.
    X923,
    /// Random bytes, then the count.
    Iso10126,
    /// The byte 0x80, then zeros.
    Iso7816,
}

impl Padding {
    /// Pads `text`, which starts at the start of a block.
    pub(crate) fn add(self, text: &mut Vec<u8>, block: usize) -> Result<()> {
        let count = block - text.len() % block;
        let mut padding = vec![0; count];
        match self {
            Self::None => padding.clear(),
            Self::Zero => padding.truncate(count % block),
            Self::Pkcs7 => padding.fill(count as u8),
            Self::X923 => padding[count - 1] = count as u8,
            Self::Iso10126 => {
                getrandom::fill(&mut padding).map_err(|error| Error::Refused(error.to_string()))?;
                padding[count - 1] = count as u8;
            }
            Self::Iso7816 => padding[0] = 0x80,
        }
        text.extend(padding);
        Ok(())
    }

    /// How many bytes at the end of `text` are padding, if it is valid.
    pub fn count(self, text: &[u8], block: usize) -> Option<usize> {
        let end = &text[text.len().saturating_sub(block)..];
        let zeros = end.iter().rev().take_while(|&&byte| byte == 0).count();
        let counted = |is_filler: fn(u8, u8) -> bool| {
            let (&count, rest) = end.split_last()?;
            let start = rest.len().checked_sub(usize::from(count).checked_sub(1)?)?;
            let valid = rest[start..].iter().all(|&byte| is_filler(byte, count));
            valid.then_some(count.into())
        };
        match self {
            Self::None => Some(0),
            Self::Zero => Some(zeros),
            Self::Pkcs7 => counted(|byte, count| byte == count),
            Self::X923 => counted(|byte, _| byte == 0),
            Self::Iso10126 => counted(|_, _| true),
            Self::Iso7816 => (end.iter().rev().nth(zeros) == Some(&0x80)).then_some(zeros + 1),
        }
    }
}
