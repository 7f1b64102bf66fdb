//! Sixteen bytes at a time, for runs too short to repay a call into `memchr`.
//!
//! SSE2 and NEON are part of every x86-64 and ARM64, so nothing is detected here.

use wide::u8x16;

pub(crate) const WIDTH: usize = 16;

/// Sixteen bytes of input, or a verdict on each of them.
#[derive(Clone, Copy)]
pub(crate) struct Block(u8x16);

impl Block {
    /// The bytes from `at` on, padded with zeros past the end of `bytes`.
    #[inline(always)]
    pub(crate) fn load(bytes: &[u8], at: usize) -> Self {
        match bytes.get(at..at + WIDTH).and_then(<[u8]>::first_chunk) {
            Some(block) => Self(u8x16::from(*block)),
            None => Self(padded(bytes, at)),
        }
    }

    #[inline(always)]
    pub(crate) fn is(self, byte: u8) -> Self {
        Self(self.0.simd_eq(u8x16::splat(byte)))
    }

    #[inline(always)]
    pub(crate) fn at_most(self, byte: u8) -> Self {
        Self(self.0.min(u8x16::splat(byte)).simd_eq(self.0))
    }

    #[inline(always)]
    pub(crate) fn within(self, first: u8, last: u8) -> Self {
        Self(self.0 - u8x16::splat(first)).at_most(last - first)
    }

    /// The first `count` bytes, with zeros after them.
    #[inline(always)]
    pub(crate) fn first(self, count: usize) -> Self {
        const ONES_THEN_ZEROS: [u8; 2 * WIDTH] = {
            let mut bytes = [0; 2 * WIDTH];
            bytes.split_at_mut(WIDTH).0.copy_from_slice(&[0xFF; WIDTH]);
            bytes
        };
        self & Self::load(&ONES_THEN_ZEROS, WIDTH - count.min(WIDTH))
    }

    /// One bit for each byte that a test matched, the first byte lowest.
    #[inline(always)]
    pub(crate) fn mask(self) -> u32 {
        self.0.to_bitmask()
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [u8; WIDTH] {
        self.0.to_array()
    }
}

impl std::ops::BitOr for Block {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Block {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl std::ops::Not for Block {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// The index of the first byte from `at` on that `test` matches, or the length of `bytes`.
#[inline(always)]
pub(crate) fn find(bytes: &[u8], mut at: usize, test: impl Fn(Block) -> Block) -> usize {
    while at < bytes.len() {
        let mask = test(Block::load(bytes, at)).mask();
        if mask != 0 {
            return bytes.len().min(at + mask.trailing_zeros() as usize);
        }
        at += WIDTH;
    }
    bytes.len()
}

/// Like [`find`], but tests `STEP` bytes at a time: a multiple of 16, up to 64. Where that covers
/// most runs, the processor has no loop's end to guess.
#[inline(always)]
pub(crate) fn find_wide<const STEP: usize>(bytes: &[u8], mut at: usize, test: impl Fn(Block) -> Block) -> usize {
    while let Some(step) = bytes.get(at..).and_then(<[u8]>::first_chunk::<STEP>) {
        let mask = mask_of::<STEP>(step, &test);
        if mask != 0 {
            return at + mask.trailing_zeros() as usize;
        }
        at += STEP;
    }
    find(bytes, at, test)
}

/// One bit for each of the first `COUNT` bytes that `test` matches: a multiple of 16, up to 64.
#[inline(always)]
pub(crate) fn mask_of<const COUNT: usize>(bytes: &[u8], test: &impl Fn(Block) -> Block) -> u64 {
    let mut mask = 0;
    for offset in (0..COUNT / WIDTH).map(|index| index * WIDTH) {
        mask |= u64::from(test(Block::load(bytes, offset)).mask()) << offset;
    }
    mask
}

/// Under the C convention the vector comes back in a register. Under Rust's, or as an integer, it would force
/// the usual path of [`Block::load`] through memory or general registers too.
#[cold]
#[inline(never)]
#[expect(improper_ctypes_definitions, reason = "only Rust calls it")]
extern "C" fn padded(bytes: &[u8], at: usize) -> u8x16 {
    u8x16::from(as_integer(bytes.get(at..).unwrap_or_default()).to_le_bytes())
}

/// Up to sixteen bytes, the first lowest.
#[inline(always)]
fn as_integer(tail: &[u8]) -> u128 {
    // Two loads that overlap are much faster than a copy of unknown length.
    let (first, last, width) =
        match (tail.first_chunk().zip(tail.last_chunk()), tail.first_chunk().zip(tail.last_chunk())) {
            (Some((&first, &last)), _) => (u64::from_le_bytes(first), u64::from_le_bytes(last), 8),
            (_, Some((&first, &last))) => (u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into(), 4),
            _ => return tail.iter().rfold(0, |block, &byte| block << 8 | u128::from(byte)),
        };
    u128::from(first) | u128::from(last) << (8 * (tail.len() - width))
}
