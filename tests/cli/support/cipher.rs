//! The encryption of site files and the sync file, implemented independently of the product.

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::hkdf;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

use super::{compress_gzip, decompress_gzip};

/// Returns the `key` parameter in the fragment of a pairing link.
pub fn get_link_key(link: &str) -> &str {
    link.split_once("key=").unwrap().1.split('&').next().unwrap()
}

/// Decodes a key as links and the manifest encode it.
pub fn decode_key(encoded_key: &str) -> [u8; 32] {
    URL_SAFE_NO_PAD.decode(encoded_key).unwrap().try_into().unwrap()
}

/// AES-256-GCM. A message is the nonce, the ciphertext and the tag.
pub struct Cipher {
    key: LessSafeKey,
}

impl Cipher {
    pub fn new(key: [u8; 32]) -> Self {
        Self { key: LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &key).unwrap()) }
    }

    /// Returns the cipher for the files of the encrypted site that `link` opens.
    pub fn from_link(link: &str) -> Self {
        let pseudorandom_key =
            hkdf::Salt::new(hkdf::HKDF_SHA256, &[]).extract(&decode_key(get_link_key(link)));
        let mut key = [0; 32];
        pseudorandom_key.expand(&[b"riverlet 1 seal"], hkdf::HKDF_SHA256).unwrap().fill(&mut key).unwrap();
        Self::new(key)
    }

    /// Returns `None` if `message` fails authentication.
    pub fn decrypt_bytes(&self, mut message: Vec<u8>) -> Option<Vec<u8>> {
        let nonce = Nonce::assume_unique_for_key(*message.first_chunk()?);
        let plaintext = self.key.open_within(nonce, Aad::empty(), &mut message, NONCE_LEN..).ok()?;
        Some(plaintext.to_vec())
    }

    /// Decodes, decrypts and decompresses the `sealed` field of a JSON file.
    pub fn decrypt_base64(&self, encoded: &str) -> Option<Vec<u8>> {
        decompress_gzip(&self.decrypt_bytes(STANDARD.decode(encoded).ok()?)?)
    }

    /// The inverse of [`Self::decrypt_base64`], with a random nonce.
    pub fn encrypt_base64(&self, plaintext: &[u8]) -> String {
        let mut nonce = [0; NONCE_LEN];
        fastrand::fill(&mut nonce);
        let mut ciphertext = compress_gzip(plaintext);
        self.key
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut ciphertext)
            .unwrap();
        STANDARD.encode([&nonce[..], &ciphertext].concat())
    }
}
