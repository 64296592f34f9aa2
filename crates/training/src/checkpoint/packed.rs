//! For `#[serde(with = "packed")]`: a long list of 32-bit numbers as one string of little-endian bytes.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer, de};

pub fn serialize<T: Pod, S: Serializer>(numbers: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    let words: Vec<_> =
        numbers.iter().map(|&number| bytemuck::cast::<T, u32>(number).to_le_bytes()).collect();
    serializer.serialize_bytes(words.as_flattened())
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    match <&[u8]>::deserialize(deserializer)?.as_chunks() {
        (words, []) => Ok(words.iter().map(|&word| bytemuck::cast(u32::from_le_bytes(word))).collect()),
        _ => Err(de::Error::custom("the last number is cut short")),
    }
}
