//! What the machine offers: vector instructions, and large blocks of zeroed memory.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;
use std::{env, fmt, slice};

use bytemuck::Zeroable;
use memmap2::MmapMut;

use crate::grid::quoted;

/// A family of vector instructions. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Simd {
    Scalar,
    Avx2,
    Avx512,
}

impl Simd {
    const NAMES: [(Simd, &str); 3] = [(Simd::Scalar, "scalar"), (Simd::Avx2, "avx2"), (Simd::Avx512, "avx512")];

    /// The best that the processor has.
    pub fn detected() -> Simd {
        #[cfg(target_arch = "x86_64")]
        {
            use std::is_x86_feature_detected as has;
            if has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") {
                return if has!("avx512f") && has!("avx512vnni") { Simd::Avx512 } else { Simd::Avx2 };
            }
        }
        Simd::Scalar
    }

    /// The best that the processor has and `PAPAN_SIMD` allows.
    pub fn chosen() -> Simd {
        static CHOSEN: OnceLock<Simd> = OnceLock::new();
        *CHOSEN.get_or_init(|| Simd::detected().min(Simd::cap().unwrap_or(Simd::Avx512)))
    }

    /// The limit that `PAPAN_SIMD` sets.
    pub fn cap() -> Result<Simd, String> {
        let Some(value) = env::var_os("PAPAN_SIMD").filter(|value| !value.is_empty()) else {
            return Ok(Simd::Avx512);
        };
        let known = Simd::NAMES.iter().find(|(_, name)| value.eq_ignore_ascii_case(name));
        known.map(|&(simd, _)| simd).ok_or_else(|| {
            format!("PAPAN_SIMD is {}, but must be scalar, avx2 or avx512", quoted(&value.to_string_lossy()))
        })
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(Simd::NAMES[*self as usize].1)
    }
}

/// A large array that starts as zeros and takes real memory only where it is touched.
pub struct Zeroed<T> {
    pages: MmapMut,
    len: usize,
    item: PhantomData<T>,
}

impl<T: Zeroable> Zeroed<T> {
    /// As many items as fit in `bytes`, and at least one; fewer if the system refuses that much.
    pub fn within(bytes: usize) -> Self {
        const { assert!(align_of::<T>() <= 4096) };
        let len = (bytes / size_of::<T>()).max(1);
        match MmapMut::map_anon(len * size_of::<T>()) {
            Ok(pages) => {
                // Huge pages only save time, so a refusal changes nothing.
                #[cfg(target_os = "linux")]
                let _ = pages.advise(memmap2::Advice::HugePage);
                Self { pages, len, item: PhantomData }
            }
            Err(error) => {
                assert!(len > 1, "out of memory: {error}");
                log::warn!("cannot reserve {} MB ({error}); trying half", bytes >> 20);
                Self::within(bytes / 2)
            }
        }
    }
}

impl<T> Deref for Zeroed<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is page-aligned, holds `len` items and lives as long as `self`. It began as zeros,
        // which `within` required to be a valid `T`, and is reached only through such slices.
        unsafe { slice::from_raw_parts(self.pages.as_ptr().cast(), self.len) }
    }
}

impl<T> DerefMut for Zeroed<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `self` is borrowed alone.
        unsafe { slice::from_raw_parts_mut(self.pages.as_mut_ptr().cast(), self.len) }
    }
}
