//! What to compute, and which requests make sense whoever serves them.

use strum::{Display, EnumString, VariantArray};

use crate::Result;
use crate::error::{invalid, unsupported};

/// The length of every AEAD's tag, in bytes.
pub const TAG_LEN: usize = 16;

/// The catalogue's ciphers. They parse from, and print as, their catalogue names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Cipher {
    Aes,
    Des,
    #[strum(serialize = "3des")]
    Tdes,
    Rc2,
    Rc4,
    Blowfish,
    Twofish,
    Cast5,
    Skipjack,
    #[strum(serialize = "skipjack-sp800-17")]
    SkipjackSp80017,
    Salsa20,
    ChaCha20,
    #[strum(serialize = "aes-gcm")]
    AesGcm,
    #[strum(serialize = "chacha20-poly1305")]
    ChaCha20Poly1305,
    #[strum(serialize = "xchacha20-poly1305")]
    XChaCha20Poly1305,
    Ascon,
    Idea,
    Rc5,
    Rc6,
    Camellia,
    Serpent,
    Sm4,
    Cast6,
    #[strum(serialize = "blowfish-compat")]
    BlowfishCompat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Ecb,
    Cbc,
    Cfb,
    Cfb8,
    Ofb,
    Ctr,
    Xts,
    Stream,
    Aead,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    Encrypt,
    Decrypt,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Padding {
    Pkcs7,
    Zero,
    None,
}

impl Cipher {
    /// The block length in bytes; 1 for stream ciphers and AEADs.
    pub fn block_len(self) -> usize {
        use Cipher::*;
        match self {
            Des | Tdes | Rc2 | Blowfish | Cast5 | Skipjack | SkipjackSp80017 | Idea | Rc5 => 8,
            BlowfishCompat => 8,
            Aes | Twofish | Rc6 | Camellia | Serpent | Sm4 | Cast6 => 16,
            Rc4 | Salsa20 | ChaCha20 => 1,
            AesGcm | ChaCha20Poly1305 | XChaCha20Poly1305 | Ascon => 1,
        }
    }

    /// The mode of a cipher that has no choice.
    pub fn only_mode(self) -> Option<Mode> {
        match self {
            Self::Rc4 | Self::Salsa20 | Self::ChaCha20 => Some(Mode::Stream),
            _ if self.block_len() == 1 => Some(Mode::Aead),
            _ => None,
        }
    }

    pub(crate) fn key_lens(self) -> Lengths {
        use Cipher::*;
        match self {
            Aes | AesGcm | Twofish | Rc6 | Camellia | Serpent => Lengths::Of(&[16, 24, 32]),
            Des => Lengths::Of(&[8]),
            Tdes => Lengths::Of(&[16, 24]),
            Rc2 => Lengths::Between(1, 128),
            Rc4 => Lengths::Between(1, 256),
            Rc5 => Lengths::Between(1, 255),
            Blowfish | BlowfishCompat => Lengths::Between(4, 56),
            Cast5 => Lengths::Between(5, 16),
            Cast6 => Lengths::Of(&[16, 20, 24, 28, 32]),
            Skipjack | SkipjackSp80017 => Lengths::Of(&[10]),
            Salsa20 | ChaCha20 => Lengths::Of(&[16, 32]),
            ChaCha20Poly1305 | XChaCha20Poly1305 => Lengths::Of(&[32]),
            Ascon | Idea | Sm4 => Lengths::Of(&[16]),
        }
    }

    /// The usual length comes first.
    pub(crate) fn iv_lens(self, mode: Mode) -> Lengths {
        use Cipher::*;
        match self {
            _ if mode == Mode::Ecb => Lengths::Of(&[0]),
            Rc4 => Lengths::Of(&[0]),
            ChaCha20 => Lengths::Of(&[8, 12, 16]),
            Salsa20 => Lengths::Of(&[8]),
            AesGcm => Lengths::Between(1, 1024),
            ChaCha20Poly1305 => Lengths::Of(&[12]),
            XChaCha20Poly1305 => Lengths::Of(&[24]),
            _ if self.block_len() == 8 => Lengths::Of(&[8]),
            _ => Lengths::Of(&[16]),
        }
    }
}

impl Mode {
    /// Whether the mode takes only whole blocks, and so may be padded.
    pub fn needs_whole_blocks(self) -> bool {
        matches!(self, Self::Ecb | Self::Cbc)
    }

    /// Whether each call is a message of its own.
    pub fn is_per_message(self) -> bool {
        matches!(self, Self::Xts | Self::Aead)
    }
}

/// The legal lengths of a key or an IV, in bytes.
pub(crate) enum Lengths {
    Of(&'static [usize]),
    Between(usize, usize),
}

impl Lengths {
    pub(crate) fn contains(&self, len: usize) -> bool {
        match *self {
            Self::Of(lens) => lens.contains(&len),
            Self::Between(low, high) => (low..=high).contains(&len),
        }
    }

    fn describe(&self, times: usize) -> String {
        match *self {
            Self::Between(low, high) => format!("{} to {}", low * times, high * times),
            Self::Of(lens) => {
                let lens: Vec<_> = lens.iter().map(|len| (len * times).to_string()).collect();
                lens.join(" or ")
                    .replacen(" or", ",", lens.len().max(2) - 2)
            }
        }
    }
}

/// Everything about a computation but its key and its data.
#[derive(Debug, Clone)]
pub struct Spec {
    pub cipher: Cipher,
    pub mode: Mode,
    pub direction: Direction,
    pub padding: Padding,
    /// In bytes. For XTS, both keys together.
    pub key_len: usize,
    pub iv: Vec<u8>,
    /// RC2 only. The key's length if absent.
    pub effective_bits: Option<u16>,
    /// An AEAD's associated data, the same for every message.
    pub aad: Vec<u8>,
    /// Keystream bytes to skip, in CTR, OFB or a stream cipher.
    pub offset: u128,
}

impl Spec {
    /// Unpadded encryption from an all-zero IV.
    pub fn new(cipher: Cipher, mode: Mode, key_len: usize) -> Self {
        let iv_len = match cipher.iv_lens(mode) {
            Lengths::Of(lens) => lens[0],
            Lengths::Between(..) => 12,
        };
        Self {
            cipher,
            mode,
            direction: Direction::Encrypt,
            padding: Padding::None,
            key_len,
            iv: vec![0; iv_len],
            effective_bits: None,
            aad: Vec::new(),
            offset: 0,
        }
    }

    pub fn encrypts(&self) -> bool {
        self.direction == Direction::Encrypt
    }

    /// The length of one cipher's key, which in XTS is half of the whole.
    pub(crate) fn cipher_key_len(&self) -> usize {
        self.key_len / self.key_count()
    }

    pub(crate) fn rc2_bits(&self) -> usize {
        self.effective_bits.map_or(8 * self.key_len, usize::from)
    }

    /// Whether the block cipher runs backwards. The feedback and counter modes never do.
    pub(crate) fn inverts(&self) -> bool {
        !self.encrypts() && matches!(self.mode, Mode::Ecb | Mode::Cbc | Mode::Xts)
    }

    fn key_count(&self) -> usize {
        if self.mode == Mode::Xts { 2 } else { 1 }
    }

    /// The cipher and, where it has a choice, the mode: `aes-cbc`, `rc4`.
    pub(crate) fn name(&self) -> String {
        match self.cipher.only_mode() {
            Some(_) => self.cipher.to_string(),
            None => format!("{}-{}", self.cipher, self.mode),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { cipher, mode, .. } = *self;
        let has_mode = match mode {
            Mode::Stream | Mode::Aead => cipher.only_mode() == Some(mode),
            Mode::Xts => cipher.block_len() == 16,
            _ => cipher.only_mode().is_none(),
        };
        if !has_mode {
            return Err(unsupported!("{cipher} has no {mode} mode"));
        }
        let (name, key_len, iv_len) = (self.name(), self.key_len, self.iv.len());
        let (keys, ivs) = (cipher.key_lens(), cipher.iv_lens(mode));
        if key_len % self.key_count() != 0 || !keys.contains(self.cipher_key_len()) {
            let legal = keys.describe(self.key_count());
            return Err(invalid!(
                "{name} takes a key of {legal} bytes, not {key_len}"
            ));
        }
        if !ivs.contains(iv_len) {
            return Err(match ivs.describe(1).as_str() {
                "0" => invalid!("{name} takes no IV"),
                legal => invalid!("{name} takes an IV of {legal} bytes, not {iv_len}"),
            });
        }
        if self.padding != Padding::None && !mode.needs_whole_blocks() {
            return Err(invalid!("{name} takes no padding; only ecb and cbc do"));
        }
        if !self.aad.is_empty() && mode != Mode::Aead {
            return Err(invalid!(
                "{name} takes no associated data; only an AEAD does"
            ));
        }
        if self.offset != 0 && !matches!(mode, Mode::Stream | Mode::Ctr | Mode::Ofb) {
            return Err(invalid!(
                "{name} takes no offset; only ctr, ofb and stream ciphers do"
            ));
        }
        match self.effective_bits {
            Some(_) if cipher != Cipher::Rc2 => {
                Err(invalid!("{name} takes no effective bits; only rc2 does"))
            }
            Some(bits @ (0 | 1025..)) => {
                Err(invalid!("rc2 takes 1 to 1024 effective bits, not {bits}"))
            }
            _ => Ok(()),
        }
    }
}
