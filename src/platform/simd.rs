//! Which vector instructions may be used.

use std::sync::OnceLock;
use std::{env, fmt};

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
