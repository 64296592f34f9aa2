//! Numbers as people type them.

use crate::error::{Result, invalid, quote};

/// Reads a whole number typed as `1000000`, `1_000_000`, `1,000,000`, `1e6` or `1M`.
pub fn count(text: &str) -> Result<u64> {
    let refusal =
        || invalid!("{} is not a count; write one such as 1000000, 1_000_000, 1e6 or 1M", quote(text));
    let mut plain = text.trim().to_lowercase().replace('_', "");
    if plain.split(',').skip(1).all(|group| group.len() == 3) {
        plain = plain.replace(',', "");
    }
    let (number, exponent) = match plain.split_once(['e', 'k', 'm', 'b', 'g']) {
        None => (&*plain, 0),
        Some((number, rest)) => match (plain.as_bytes()[number.len()], rest) {
            (b'e', exponent) => (number, exponent.parse().map_err(|_| refusal())?),
            (b'k', "") => (number, 3),
            (b'm', "") => (number, 6),
            (_, "") => (number, 9),
            _ => return Err(refusal()),
        },
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits: u128 = format!("{whole}{fraction}").parse().map_err(|_| refusal())?;
    let zeros = u32::checked_sub(exponent, fraction.len() as u32).ok_or_else(refusal)?;
    let count = 10_u128.checked_pow(zeros).and_then(|power| power.checked_mul(digits));
    count.and_then(|count| count.try_into().ok()).ok_or_else(|| invalid!("the limit is {}", u64::MAX))
}

/// Reads a count of things that are held in memory.
pub fn size(text: &str) -> Result<usize> {
    count(text).map(|count| count.try_into().unwrap_or(usize::MAX))
}

/// Reads a seed. A negative one stands for its two's complement, as in Java.
pub fn seed(text: &str) -> Result<u64> {
    text.trim().parse().map(i64::cast_unsigned).or_else(|_| count(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_alike_however_they_are_typed() {
        for text in
            ["1000000", "1_000_000", "1,000,000", "1e6", "1E+6", "1M", "1m", "1000k", "0.001B", "1.0e6"]
        {
            assert_eq!(count(text).unwrap(), 1_000_000, "{text}");
        }
        assert_eq!(count("18446744073709551615").unwrap(), u64::MAX);
        for text in
            ["", "-1", "1.5", "1,5M", "1e", "1e-3", "1MB", "M", "nan", "1e20", "1e4000000000", "\u{e9}k"]
        {
            assert!(count(text).is_err(), "{text}");
        }
    }
}
