//! Encryption of the site's files and the sync file: AES-256-GCM, in the form that WebCrypto reads.

use anyhow::{Context, Result, anyhow};
use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::{hkdf, hmac};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

use super::gzip;

#[derive(Clone, Copy)]
pub struct Key(pub [u8; 32]);

impl Key {
    /// Returns the URL-safe encoding that links and the manifest use.
    pub fn to_base64(&self) -> String {
        URL_SAFE_NO_PAD.encode(self.0)
    }

    /// Derives a key with HKDF-SHA-256, as the client does. Changing `label` changes the key.
    pub fn derive_subkey(&self, label: &str) -> Result<Self> {
        let info = format!("riverlet 1 {label}");
        let mut key = [0; 32];
        let pseudorandom_key = hkdf::Salt::new(hkdf::HKDF_SHA256, &[]).extract(&self.0);
        pseudorandom_key.expand(&[info.as_bytes()], hkdf::HKDF_SHA256)?.fill(&mut key)?;
        Ok(Self(key))
    }
}

pub struct Cipher {
    encryption_key: LessSafeKey,
    /// Hashes file names and derives nonces.
    hmac_key: hmac::Key,
}

impl Cipher {
    pub fn new(encryption_key: Key, hmac_key: Key) -> Result<Self> {
        Ok(Self {
            encryption_key: LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &encryption_key.0)?),
            hmac_key: hmac::Key::new(hmac::HMAC_SHA256, &hmac_key.0),
        })
    }

    /// Returns the cipher of an encrypted site whose link contains `key`.
    pub fn for_site(key: Key) -> Result<Self> {
        Self::new(key.derive_subkey("seal")?, key.derive_subkey("name")?)
    }

    /// Returns the first `LENGTH` bytes of the HMAC of the concatenated `parts`.
    fn compute_hmac<const LENGTH: usize>(&self, parts: &[&[u8]]) -> [u8; LENGTH] {
        let mut context = hmac::Context::with_key(&self.hmac_key);
        for part in parts {
            context.update(part);
        }
        let tag = context.sign();
        std::array::from_fn(|index| tag.as_ref()[index])
    }

    /// Returns a keyed hash of `name` as 16 hexadecimal digits.
    pub fn hash_name(&self, name: &str) -> String {
        format!("{:016x}", u64::from_be_bytes(self.compute_hmac(&[name.as_bytes()])))
    }

    /// Returns the nonce, the ciphertext and the tag. The nonce is a keyed hash of `plaintext`, so it repeats
    /// only for equal plaintext, and rebuilding a file gives the same bytes.
    pub fn encrypt(&self, plaintext: &[u8]) -> Result<Vec<u8>> {
        let nonce: [u8; NONCE_LEN] = self.compute_hmac(&[b"nonce\0", plaintext]);
        let mut output = Vec::with_capacity(NONCE_LEN + plaintext.len() + AES_256_GCM.tag_len());
        output.extend(nonce);
        output.extend_from_slice(plaintext);
        let tag = self.encryption_key.seal_in_place_separate_tag(
            Nonce::assume_unique_for_key(nonce),
            Aad::empty(),
            &mut output[NONCE_LEN..],
        )?;
        output.extend_from_slice(tag.as_ref());
        Ok(output)
    }

    /// Decrypts a result of [`encrypt`](Self::encrypt) in place.
    pub fn decrypt(&self, mut buffer: Vec<u8>) -> Result<Vec<u8>> {
        let nonce = *buffer.first_chunk().with_context(|| {
            format!("ciphertext is {} bytes; expected at least {NONCE_LEN} for the nonce", buffer.len())
        })?;
        let plaintext_length = self
            .encryption_key
            .open_within(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut buffer, NONCE_LEN..)
            .map_err(|_| anyhow!("decryption failed: the key is wrong or the ciphertext is corrupt"))?
            .len();
        buffer.truncate(plaintext_length);
        Ok(buffer)
    }

    /// Compresses with gzip, encrypts and encodes as base64, for embedding in JSON.
    pub fn encrypt_to_base64(&self, plaintext: &[u8]) -> Result<String> {
        Ok(STANDARD.encode(self.encrypt(&gzip::compress_bytes(plaintext)?)?))
    }

    /// The inverse of [`encrypt_to_base64`](Self::encrypt_to_base64).
    pub fn decrypt_from_base64(&self, text: &str) -> Result<Vec<u8>> {
        gzip::decompress_bytes(&self.decrypt(STANDARD.decode(text)?)?)
    }
}
