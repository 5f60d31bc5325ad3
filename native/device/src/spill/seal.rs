//! What protects each block of a spill file: a checksum, or encryption.

use aes_gcm::aead::{AeadInOut, Generate, KeyInit};
use aes_gcm::{Aes256Gcm, Key, Nonce};

/// Kept in memory for each block.
pub type Tag = [u8; 16];

pub enum Seal {
    Checksum,
    /// Under a key of the file's own, which never leaves this process. A block's offset is its nonce.
    Encryption(Box<Aes256Gcm>),
}

impl Seal {
    pub fn new(encrypts: bool) -> Self {
        match encrypts {
            true => Self::Encryption(Box::new(Aes256Gcm::new(&Key::<Aes256Gcm>::generate()))),
            false => Self::Checksum,
        }
    }

    /// Makes a block what the file holds at `offset`.
    pub fn close(&self, offset: usize, block: &mut [u8]) -> Tag {
        let Self::Encryption(cipher) = self else { return checksum(block) };
        let tag = cipher.encrypt_inout_detached(&nonce(offset), &[], block.into());
        tag.expect("a block is far below the cipher's limit").into()
    }

    /// Undoes [`Self::close`], and says whether the block is intact.
    pub fn open(&self, offset: usize, block: &mut [u8], tag: &Tag) -> bool {
        let Self::Encryption(cipher) = self else { return checksum(block) == *tag };
        cipher.decrypt_inout_detached(&nonce(offset), &[], block.into(), tag.into()).is_ok()
    }
}

fn checksum(block: &[u8]) -> Tag {
    u128::from(crc32fast::hash(block)).to_le_bytes()
}

fn nonce(offset: usize) -> Nonce<aes_gcm::aead::consts::U12> {
    let mut nonce = Nonce::default();
    nonce[..size_of::<usize>()].copy_from_slice(&offset.to_le_bytes());
    nonce
}
