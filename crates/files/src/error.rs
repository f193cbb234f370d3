use std::io;

/// Why a file was not written. No message holds a secret.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Read(io::Error),
    #[error("{0}")]
    Write(io::Error),
    /// The ciphertext is cut off, altered, or not meant for this secret.
    #[error("{0}")]
    Decryption(String),
    /// The request cannot be served.
    #[error("{0}")]
    Refused(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The decoders are readers too, so a reader's error is the system's or else the data's.
    pub(crate) fn reading(error: io::Error) -> Self {
        match error.raw_os_error() {
            Some(_) => Self::Read(error),
            None => Self::Decryption(error.to_string()),
        }
    }
}

impl From<cipherbench_providers::Error> for Error {
    fn from(error: cipherbench_providers::Error) -> Self {
        match error {
            cipherbench_providers::Error::Decryption(why) => Self::Decryption(why.into()),
            other => Self::Refused(other.to_string()),
        }
    }
}
